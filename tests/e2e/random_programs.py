"""Seeded Java programs of the shapes that the optimiser works on.

They have nested and counted loops, arrays and objects that may be the same or null, calls with few and many receivers,
method handles, locks and handlers. Their inputs grow wilder as they run, so that what was compiled on a guess fails
later. A program prints a line for each method. Its standard error depends on the bits of NaNs, on which HotSpot's tiers
differ.
"""

import random
from collections.abc import Callable

NUMBERS = ("int", "long", "float", "double")
ELEMENTS = (*NUMBERS, "byte", "short", "char")
EDGES = {"int": ["0", "1", "-1", "2", "7", "31", "32", "255", "65536", "Integer.MAX_VALUE", "Integer.MIN_VALUE"],
         "long": ["0L", "1L", "-1L", "10L", "63L", "1000000007L", "1L << 32", "Long.MAX_VALUE", "Long.MIN_VALUE"],
         "float": ["0f", "-0f", "1f", "0.5f", "3e9f", "Float.NaN", "1 / 0f"],
         "double": ["0d", "-0d", "1d", "-2.5", "1e19", "Double.NaN", "-1 / 0d"]}
BIT_FUNCTIONS = ["bitCount({})", "numberOfLeadingZeros({})", "numberOfTrailingZeros({})", "reverseBytes({})",
                 "rotateLeft({}, 11)", "rotateRight({}, (int) {})"]
FLOAT_FUNCTIONS = [f"Math.{each}" for each in ("sqrt({})", "floor({})", "ceil({})", "rint({})", "pow({}, 2)",
                                               "fma({}, {}, f1)")]
FUNCTIONS = {"int": [f"Integer.{each}" for each in BIT_FUNCTIONS], "float": FLOAT_FUNCTIONS, "double": FLOAT_FUNCTIONS,
             "long": ["Math.multiplyHigh({}, {})", *(f"Long.{each}" for each in BIT_FUNCTIONS)]}
GUARDED_READS = [("n0 != null", "n0.i"), ("ints1 != null", "ints1.length"), ("n0 instanceof Left", "((Left) n0).i")]
METHODS, HELPERS = 10, 8
PARAMETERS = "int i0, int i1, long l0, double d0, Node n0"

SUPPORT = """
import java.lang.invoke.*;
import java.util.*;

interface Shape { int mix(int value); }

record Pair(int number, boolean flag) {}

class Node implements Shape {
    static final VarHandle COUNT, NEXT;
    static final MethodHandle TWICE;
    static final java.nio.ByteBuffer DIRECT = java.nio.ByteBuffer.allocateDirect(64);
    static final int[] TABLE = {3, 1, 4, 1, 5, 9, 2, 6};
    int i, count; long l; float f; double d; byte b; short s; char c; boolean z; Node next; int[] ints;

    static {
        try {
            COUNT = MethodHandles.lookup().findVarHandle(Node.class, "count", int.class);
            NEXT = MethodHandles.lookup().findVarHandle(Node.class, "next", Node.class);
            TWICE = MethodHandles.lookup().findStatic(Node.class, "twice", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException e) { throw new Error(e); }
    }

    Node(int i, Node next) { this.i = i; this.next = next; }
    static int twice(int value) { return value * 2 + 1; }
    public int mix(int value) { return value + i; }
    synchronized long bump(long by) { return l += by; }
    long sum() { return i + count + l + (long) f + (long) d + b + s + c + (z ? 1 : 0); }
}

class Left extends Node { Left(int i) { super(i, null); } public int mix(int value) { return i ^= value; } }
class Right extends Node { Right(int i) { super(i, null); } public int mix(int value) { return 100 / (value | i); } }
final class Far extends Left { Far(int i) { super(i); } }

class Inputs {
    static int wildness, state;
    static long raw;

    static int next() { return (state = state * 1103515245 + 12345) >>> 8; }
    static boolean isWild() { return next() % 64 < wildness; }
    static int small() { return isWild() ? next() % 200 - 100 : next() % 4; }

    static Node node() {
        int kind = isWild() ? next() % 5 : 0, i = next();
        Node node = kind == 1 ? new Left(i) : kind == 2 ? new Right(i & 1) : kind == 3 ? new Far(i) : new Node(i, null);
        node.next = isWild() ? null : new Node(i + 1, node);
        return kind == 4 ? null : node;
    }

    static long bits(double value) {
        raw = raw * 31 + Double.doubleToRawLongBits(value);
        return Double.doubleToLongBits(value);
    }
}
"""


class Writer:
    """Writes one method."""

    def __init__(self, chance: random.Random, helpers: int) -> None:
        self.chance, self.helpers = chance, helpers
        self.indexes: list[str] = []
        self.names = 0

    def one_of(self, *ways: Callable[[], str]) -> str:
        return self.chance.choice(ways)()

    def local(self, kind: str) -> str:
        return f"{kind[0]}{self.chance.randrange(4 if kind == 'int' else 2)}"

    def node(self) -> str:
        return self.chance.choice(["n0", "n0", "n1", "n1", "n1.next", "shared"])

    def array(self, kind: str) -> str:
        return f"{kind}s{self.chance.randrange(2)}"

    def index(self) -> str:
        if self.indexes and self.chance.random() < 0.8:
            return self.chance.choice(self.indexes) + self.chance.choice(["", "", "", "", " + 1", " + i1", " - 1"])
        return self.one_of(lambda: str(self.chance.randrange(8)), lambda: f"{self.local('int')} & 63", lambda: "i1")

    def place(self, kind: str) -> str:
        return self.one_of(lambda: f"{self.array(kind)}[{self.index()}]", lambda: f"{self.node()}.{kind[0]}",
                           lambda: f"{self.array(kind)}[{self.index()}]", lambda: f"the_{kind}")

    def leaf(self, kind: str) -> str:
        return self.one_of(lambda: self.local(kind), lambda: self.local(kind), lambda: self.place(kind),
                           lambda: f"({self.chance.choice(EDGES[kind])})",
                           lambda: self.chance.choice(self.indexes or ["3"]))

    def call(self, depth: int) -> str:
        value = self.value("int", depth)
        return self.one_of(
            lambda: f"{self.node()}.mix({value})", lambda: f"((Shape) {self.node()}).mix({value})",
            lambda: f"shape.mix({value})", lambda: f"(int) Node.TWICE.invokeExact({value})",
            lambda: f"(int) {self.node()}.bump({value})", lambda: f"Node.TABLE[{value} & 7]",
            lambda: f"(int) Node.COUNT.getAndAdd({self.node()}, {value})", lambda: f"new Node({value}, n1).mix(i2)",
            lambda: f"Long.compare({self.value('long', depth)}, l1)", lambda: f"{self.array('int')}.length",
            lambda: f"Node.DIRECT.putInt({self.index()}, {value}).getShort(i1 + 2)",
            lambda: f"new Pair({value}, {self.node()} == n1).hashCode()",
            lambda: f"(new Pair(i0, true).equals(i1 > 2 ? n1 : new Pair({value} & 3, true)) ? 1 : 0)",
            lambda: f"Math.max({value}, i3)", lambda: self.place(self.chance.choice(ELEMENTS[4:])),
            lambda: f"helper{self.chance.randrange(self.helpers)}({value}, i1, l1, d1, {self.node()})"
            if self.helpers else value)

    def value(self, kind: str, depth: int) -> str:
        if depth <= 0 or self.chance.random() < 0.15:
            return f"(({kind}) {self.leaf(kind)})"
        is_whole = kind in ("int", "long")
        operator = self.chance.choice("+ - * + - * / % & | ^ << >> >>>".split()[:14 if is_whole else 8])
        left, right = self.value(kind, depth - 1), self.value(kind, depth - 1)
        if is_whole and operator in "/%" and self.chance.random() < 0.8:
            right = self.chance.choice([f"({right} | 1)", "3", "8", "1000", "-5", "Integer.MAX_VALUE"])
        return "(({}) {})".format(kind, self.one_of(
            *[lambda: f"({left} {operator} {right})"] * 5, lambda: f"(- {left})",
            lambda: f"({self.test(depth - 1)} ? {left} : {right})", lambda: self.call(depth - 1),
            lambda: f"({self.chance.choice(ELEMENTS)}) {self.value(self.chance.choice(NUMBERS), depth - 1)}",
            lambda: self.chance.choice(FUNCTIONS[kind]).format(left, right)))

    def test(self, depth: int) -> str:
        kind, relation = self.chance.choice(("int", *NUMBERS)), self.chance.choice("< <= == != > >=".split())
        return self.one_of(
            *[lambda: f"{self.value(kind, depth)} {relation} {self.value(kind, depth)}"] * 3,
            lambda: f"{self.node()} != null", lambda: f"{self.node()} == n1", lambda: f"{self.node()}.z",
            lambda: f"{self.node()} instanceof {self.chance.choice(['Left', 'Far', 'Shape', 'Runnable'])}",
            lambda: f"i0 {relation} {self.chance.choice([-50, 0, 2, 50])}", lambda: f"flags[{self.index()}]",
            lambda: f"({self.test(depth - 1)} {self.chance.choice(['&&', '||'])} {self.test(depth - 1)})")

    def new_index(self) -> str:
        self.names += 1
        return f"k{self.names}"

    def loop(self, depth: int) -> str:
        k = self.new_index()
        large = [] if self.indexes else [f"{self.array('int')}.length - 8", "40"]
        limit = self.chance.choice(["5", "9", "i1 + 6", *large])
        stride = self.chance.choice([1, 1, 1, 2, 3])
        head = self.chance.choice([
            f"int {k} = 1; {k} < {limit}; {k} += {stride}", f"int {k} = i0 % 100; {limit} >= {k}; {k}++",
            f"int {k} = {limit}; {k} > 0; {k} -= {stride}", f"int {k} = {limit}; {k} >= 1; {k}--"])
        self.indexes.append(k)
        body = self.block(depth - 1)
        if self.chance.random() < 0.3:
            body = f"{{ if ({self.test(1)}) {self.chance.choice(['break', 'continue'])}; {body} }}"
        self.indexes.pop()
        if self.chance.random() < 0.2:
            # The test before the loop decides the one in it, which alone makes the read safe.
            guard, read = self.chance.choice(GUARDED_READS)
            return (f"if ({self.chance.choice(['', '!'])}({guard})) "
                    f"for ({head}) {{ if (!({guard})) break; i3 += {read}; {body} }}")
        return f"for ({head}) {body}"

    def vector_loop(self) -> str:
        kind, k = self.chance.choice(ELEMENTS), self.new_index()
        operators = "+ - * /".split() if kind in ("float", "double") else "+ - * & | ^".split()

        def element() -> str:
            return f"{self.array(kind)}[{k}{self.chance.choice(['', '', '', ' + 1', ' + i1', ' + 8'])}]"

        def lanes(depth: int) -> str:
            if depth == 0:
                return self.chance.choice([element(), element(), self.local(kind if kind in NUMBERS else "int"), "3"])
            if "&" in operators and self.chance.random() < 0.2:
                return f"({lanes(depth - 1)} {self.chance.choice(['<<', '>>', '>>>'])} {self.chance.randrange(40)})"
            return f"({lanes(depth - 1)} {self.chance.choice(operators)} {lanes(self.chance.randrange(depth))})"

        total = "l1" if kind == "long" else "i2"
        body = [f"{element()} = ({kind}) {lanes(self.chance.randrange(3))};" for _ in range(self.chance.randrange(3))]
        if not body or self.chance.random() < 0.3:
            body.append(f"{total} {self.chance.choice(['+', *operators[:2], *operators[4:]])}= {lanes(1)};")
        start, end = self.chance.choice(["0", "i0 % 100"]), self.chance.choice(["<", "<="])
        return f"for (int {k} = {start}; {k} {end} {self.array(kind)}.length - 12; {k}++) {{ {' '.join(body)} }}"

    def simple(self) -> str:
        kind, element = self.chance.choice(("int", *NUMBERS)), self.chance.choice(ELEMENTS)
        target = self.chance.choice(["i2", "i3"]) if kind == "int" else self.local(kind)
        return self.one_of(
            *[lambda: f"{target} {self.chance.choice(['', '+'])}= {self.value(kind, 2)};"] * 4,
            *[lambda: f"{self.place(element)} = ({element}) {self.value(kind, 2)};"] * 3,
            lambda: f"{self.node()}.z = {self.test(1)};", lambda: f"flags[{self.index()}] = flags[3] ^ {self.test(0)};",
            lambda: f"n1 = {self.chance.choice([self.node(), f'new Node(i2, {self.node()})', 'new Left(i3)'])};",
            lambda: f"if ({self.node()} instanceof Left) i3 += ((Left) {self.node()}).i;",
            lambda: f"nodes[{self.index()}] = {self.node()};", lambda: f"n1.next = nodes[{self.index()}];",
            lambda: f"Node.NEXT.compareAndSet(n1, {self.node()}, n0);",
            lambda: f"System.arraycopy({self.array(element)}, i1, {self.array(element)}, 2, 9);",
            lambda: "{ int t = i2; i2 = i3; i3 = t; double u = d0; d0 = d1; d1 = u; }",
            lambda: f"i3 += new int[{self.chance.choice(['3', 'i1'])}].length;")

    def statement(self, depth: int) -> str:
        if depth <= 0:
            return self.simple()
        cases = self.chance.choice([range(-1, 5), (-70, 0, 1, 3, 64, 1000)])
        return self.one_of(
            self.simple, self.simple, lambda: self.loop(depth), lambda: self.loop(depth),
            self.simple if len(self.indexes) > 1 else self.vector_loop,
            self.simple if self.indexes else self.vector_loop,
            lambda: f"if ({self.test(2)}) {self.block(depth - 1)} else {self.block(depth - 2)}",
            lambda: f"try {self.block(depth - 1)} catch (RuntimeException e{depth}) {{ i3++; }}",
            lambda: f"synchronized ({self.node()}) {self.block(depth - 1)}",
            lambda: f"switch ({self.chance.choice(['i0', 'i2 & 3', *self.indexes])}) {{ " + " ".join(
                f"case {key}: {self.simple()} {self.chance.choice(['break;', ''])}" for key in cases) +
            self.chance.choice([" }", " case 5: i2 = i2; default: i3++; }"]))

    def block(self, depth: int) -> str:
        return "{\n" + "\n".join(self.statement(depth) for _ in range(self.chance.randint(1, 3))) + "\n}"

    def method(self, name: str, depth: int) -> str:
        arrays = " ".join(f"{kind}[] {kind}s{i} = all_{kind}s{i};" for kind in ELEMENTS for i in range(2))
        body = "".join(self.block(depth) for _ in range(1 + depth // 2))
        arrays = " ".join(each + ";" for each in arrays.split(";")[:-1] if each.split()[1] in body)
        return (f"static int {name}({PARAMETERS}) throws Throwable {{ int i2 = i0 * 77, i3 = 5; long l1 = l0 << 20; "
                f"float f0 = i0, f1 = 1.5f; double d1 = d0 * d0; Node n1 = shared; {arrays}\n{body}\n"
                "return i2 + i3 + Long.hashCode(l0 + l1 + Inputs.bits(d0 + f0) + Inputs.bits(d1 + f1)); }\n")


def write_class(seed: int, rounds: int) -> str:
    chance = random.Random(seed)
    helpers = [Writer(chance, i).method(f"helper{i}", chance.randrange(2)) for i in range(HELPERS)]
    methods = [Writer(chance, HELPERS).method(f"method{i}", chance.randint(1, 3)) for i in range(METHODS)]
    fields = " ".join(f"static {kind} the_{kind}; static {kind}[] all_{kind}s0, all_{kind}s1;" for kind in ELEMENTS)
    making = " ".join(
        f"all_{kind}s0 = new {kind}[Inputs.isWild() ? 30 : 100]; all_{kind}s1 = Inputs.isWild() ? all_{kind}s0 : "
        f"Inputs.isWild() ? null : new {kind}[101]; for (int i = 0; i < all_{kind}s0.length; i++) all_{kind}s0[i] = "
        f"({kind}) (Inputs.next() * 0.37 - 1e6); if (all_{kind}s1 != null) all_{kind}s1[7] = 9;" for kind in ELEMENTS)
    summing = " + ".join(f"Arrays.hashCode(all_{kind}s0) + Arrays.hashCode(all_{kind}s1) + Inputs.bits(the_{kind})"
                         for kind in ELEMENTS)
    calls = " ".join(f"case {i} -> method{i}(a, b, c, c / 7.0, node);" for i in range(METHODS))
    return f"""
class Random{seed} {{
    {fields} static Node shared; static Node[] nodes; static boolean[] flags = new boolean[100]; static Shape shape;
    {"".join(helpers + methods)}
    static void prepare() {{
        {making}
        int captured = Inputs.next();
        shape = Inputs.isWild() ? Inputs.node() : value -> value - captured;
        shared = new Node(captured, Inputs.node());
        nodes = Inputs.isWild() ? new Left[100] : new Node[100];
    }}

    static void run() {{
        for (int method = 0; method < {METHODS}; method++) {{
            long sum = 0;
            for (int round = 0; round < {rounds}; round++) {{
                Inputs.wildness = Math.max(0, (round * 2 - {rounds}) * 16 / {rounds});
                if (round % 16 == 0) prepare();
                int a = Inputs.small(), b = Inputs.small(), c = Inputs.next();
                Node node = Inputs.node();
                try {{
                    sum = sum * 31 + switch (method) {{ {calls} default -> 0; }};
                }} catch (Throwable e) {{
                    sum = sum * 31 + e.getClass().getName().hashCode();
                }}
                if (node != null) sum += node.sum() + shared.sum();
                if (round % 16 == 15) sum += {summing} + Arrays.hashCode(flags);
            }}
            System.out.println("{seed}." + method + " " + sum);
        }}
    }}
}}
"""


def write_program(seeds: range, rounds: int = 320) -> str:
    """The source of the class RandomPrograms."""
    runs = " ".join(f"Random{seed}.run();" for seed in seeds)
    return (SUPPORT + "".join(write_class(seed, rounds) for seed in seeds) + "public class RandomPrograms { "
            f"public static void main(String[] args) {{ {runs} System.err.println(Inputs.raw); }} }}")
