enum Shape:
  case Square(side: Int)
  case Oblong(width: Int, height: Int)

extension (shape: Shape)
  def area = shape match
    case Shape.Square(side) => side * side
    case Shape.Oblong(width, height) => width * height

@main def areas = println(List(Shape.Square(3), Shape.Oblong(2, 5)).map(each => s"$each: ${each.area}").mkString(", "))
