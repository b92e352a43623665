sealed interface Shape
data class Square(val side: Int) : Shape
data class Oblong(val width: Int, val height: Int) : Shape

fun area(shape: Shape) = when (shape) {
    is Square -> shape.side * shape.side
    is Oblong -> shape.width * shape.height
}

fun main() = println(listOf(Square(3), Oblong(2, 5)).joinToString { "$it: ${area(it)}" })
