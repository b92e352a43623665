"""Small programs over all access modes and fences, and what may come of them by axioms alone.

`allowed` is RC11 (Lahav and others, 2017), on which VarHandle's modes are modelled, with Java's two differences: a
thread's plain reads need not be coherent, and a volatile read synchronises with all earlier volatile stores. `in_reach`
adds the limits that docs/memory-model.md lists."""

import itertools
from collections import namedtuple

PLAIN, OPAQUE, ACQUIRE, RELEASE, VOLATILE = "Plain", "Opaque", "Acquire", "Release", "Volatile"
MODES = {"read": [PLAIN, OPAQUE, ACQUIRE, VOLATILE], "write": [PLAIN, OPAQUE, RELEASE, VOLATILE],
         "swap": [ACQUIRE, RELEASE, VOLATILE], "fence": [ACQUIRE, RELEASE, VOLATILE]}
LOCATIONS = "xy"

# A write's value is its index plus one. A swap is one event that reads and writes.
Event = namedtuple("Event", "thread kind mode location")


def reads(event):
    return event.kind in ("read", "swap")


def writes(event):
    return event.kind in ("write", "swap")


def then(*relations):
    result = relations[0]
    for relation in relations[1:]:
        result = {(a, d) for a, b in result for c, d in relation if b == c}
    return result


def closure(relation):
    while more := then(relation, relation) - relation:
        relation = relation | more
    return relation


def is_acyclic(relation):
    return all(a != b for a, b in closure(relation))


class Execution:
    """`source` maps a read to its write, or to None for the first value; `orders` has each location's writes."""

    def __init__(self, events, source, orders):
        self.events, self.source, self.orders = events, source, orders
        self.same = self.among(lambda event: True)
        self.po = {(a, b) for a, b in itertools.combinations(range(len(events)), 2)
                   if events[a].thread == events[b].thread}
        self.rf = {(write, read) for read, write in source.items() if write is not None}
        self.mo = {pair for order in orders.values() for pair in itertools.combinations(order, 2)}
        self.fr = {(read, later) for read, write in source.items() for later in orders[events[read].location]
                   if later != read and (write is None or (write, later) in self.mo)}
        self.fences = self.among(lambda event: event.kind == "fence")
        self.full = self.among(lambda event: event.kind == "fence" and event.mode == VOLATILE)
        self.volatile = self.among(lambda event: event.kind != "fence" and event.mode == VOLATILE)

    def among(self, test):
        return {(i, i) for i, event in enumerate(self.events) if test(event)}

    def outcome(self):
        values = [self.source[read] for read in sorted(self.source)]
        values += [order[-1] if order else None for order in self.orders.values()]
        return ", ".join("0" if write is None else str(write + 1) for write in values)

    def synchronises(self, carries):
        """`carries` leads from a write to the later ones whose readers also synchronise with it."""
        return then(self.among(lambda event: event.mode in (RELEASE, VOLATILE) and event.kind != "read"),
                    self.same | then(self.fences, self.po), self.same | carries, self.rf,
                    self.same | then(self.po, self.fences),
                    self.among(lambda event: event.mode in (ACQUIRE, VOLATILE) and event.kind != "write"))

    def are_loose(self, a, b):
        return (a, b) in self.po and all(self.events[i][1:3] == ("read", PLAIN) for i in (a, b)) and not any(
            event.mode in (ACQUIRE, VOLATILE) and event.kind != "write" or event.kind == "fence"
            for event in self.events[a:b])

    def is_coherent(self, hb):
        eco = closure(self.rf | self.mo | self.fr)
        return is_acyclic(hb) and is_acyclic(eco) and not any(
            (b, a) in eco and not self.are_loose(a, b) for a, b in hb)

    def is_allowed(self):
        swaps = closure(then(self.rf, self.among(lambda event: event.kind == "swap")))
        hb = closure(self.po | self.synchronises(swaps) | then(self.volatile, self.mo, self.rf, self.volatile))
        if not self.is_coherent(hb) or not is_acyclic(self.po | self.rf):
            return False
        here = {(a, b) for a, b in hb if self.events[a].location == self.events[b].location != ""}
        apart = self.po - here
        before = self.po | then(apart, hb, apart) | here | self.mo | self.fr
        eco = closure(self.rf | self.mo | self.fr)
        return is_acyclic(
            then(self.volatile | then(self.full, self.same | hb), before,
                 self.volatile | then(self.same | hb, self.full))
            | then(self.full, hb | then(hb, eco, hb), self.full))

    def is_in_reach(self):
        given = self.po | self.rf | self.mo
        return is_acyclic(given) and any(self.can_run_in(set(itertools.combinations(order, 2)))
                                         for order in orders_within(given, set(range(len(self.events)))))

    def can_run_in(self, earlier):
        draining = self.full | (self.volatile & self.among(writes))
        hb = closure(self.po | self.synchronises(self.mo) | then(draining, earlier, self.full))
        # A volatile read and the ordered reads after it miss nothing that an earlier volatile access had in view.
        binds = then(self.same | self.rf, self.same | hb, draining,
                     earlier, self.volatile & self.among(reads),
                     self.same | then(self.po, self.among(lambda event: event.mode != PLAIN)))
        binds |= then(self.rf - self.po, self.volatile, earlier, self.volatile)
        return self.is_coherent(hb) and not any((write, read) in binds for read, write in self.fr)


def orders_within(relation, left):
    if not left:
        yield []
    for first in left:
        if not any((other, first) in relation for other in left):
            yield from ([first, *rest] for rest in orders_within(relation, left - {first}))


def executions(events):
    stores = {place: [i for i, event in enumerate(events) if writes(event) and event.location == place]
              for place in LOCATIONS}
    loads = [i for i, event in enumerate(events) if reads(event)]
    for sources in itertools.product(*([None, *(set(stores[events[i].location]) - {i})] for i in loads)):
        for orders in itertools.product(*map(itertools.permutations, stores.values())):
            yield Execution(events, dict(zip(loads, sources)), dict(zip(LOCATIONS, orders)))


def judge(events):
    """The outcomes that are allowed, those of them that are in reach, and those of interleavings."""
    allowed, in_reach, interleaved = set(), set(), set()
    for execution in executions(events):
        outcome = execution.outcome()
        if is_acyclic(execution.po | execution.rf | execution.mo | execution.fr):
            interleaved.add(outcome)
        if outcome not in in_reach and execution.is_allowed():
            allowed.add(outcome)
            if outcome in interleaved or execution.is_in_reach():
                in_reach.add(outcome)
    return allowed, in_reach | interleaved, interleaved


def can_be_weak(events):
    return any(is_acyclic(each.po | each.rf | each.mo) and not is_acyclic(each.po | each.rf | each.mo | each.fr)
               and not any((b, a) in each.fr | then(each.fr, each.rf) for a, b in each.po if writes(events[a]))
               for each in executions([event._replace(kind="write") if event.kind == "swap" else event
                                       for event in events]))


def generate(random):
    """A program in which the modes matter."""
    while True:
        events = []
        for thread, length in enumerate(random.choice([(2, 2), (2, 2), (2, 2), (2, 3), (1, 2, 2), (2, 2, 2)])):
            start = random.randrange(2)
            for step in range(length):
                if step and random.random() < 0.3:
                    events.append(Event(thread, "fence", random.choice(MODES["fence"]), ""))
                kind = random.choice(["read"] * 4 + ["write"] * 3 + ["swap"])
                location = LOCATIONS[(start + step + (random.random() < 0.1)) % 2]
                events.append(Event(thread, kind, random.choice(MODES[kind]), location))
        if can_be_weak(events):
            return events


def statement(event, index, result, type_name, is_array):
    if event.kind == "fence":
        return f"VarHandle.{'full' if event.mode == VOLATILE else event.mode.lower()}Fence();"
    place = f"{event.location}[0]" if is_array else event.location
    handle = f"{event.location.upper()}.%s({event.location + ', 0' if is_array else 'this'}%s)"
    value = f"({type_name}) {index + 1}"
    if event.kind == "write":
        return (f"{place} = {value}" if event.mode == PLAIN else handle % ("set" + event.mode, ", " + value)) + ";"
    if event.kind == "swap":
        access = handle % ("getAndSet" + event.mode.replace(VOLATILE, ""), ", " + value)
    else:
        access = place if event.mode == PLAIN else handle % ("get" + event.mode, "")
    return f"r.values[{result}] = (int) ({type_name}) {access};"


def java(name, events, type_name, is_array):
    """A nested class for jcstress. Its locations are fields or elements, of int, long or Integer."""
    results = {index: number for number, index in enumerate(i for i, event in enumerate(events) if reads(event))}
    lines = [f"@JCStressTest @State @Outcome(expect = Expect.ACCEPTABLE) public static class {name} {{"]
    for place in LOCATIONS:
        lines += [f"final {type_name}[] {place} = {{0}};" if is_array else f"{type_name} {place} = 0;",
                  f"static final VarHandle {place.upper()} = "
                  + (f"MethodHandles.arrayElementVarHandle({type_name}[].class);" if is_array
                     else f'field({name}.class, "{place}", {type_name}.class);')]
    for thread, own in itertools.groupby(enumerate(events), lambda pair: pair[1].thread):
        body = " ".join(statement(event, index, results.get(index), type_name, is_array) for index, event in own)
        lines.append(f"@Actor public void actor{thread}(Values r) {{ {body} }}")
    finals = "".join(f"r.values[r.count++] = (int) {place}{'[0]' * is_array}; " for place in LOCATIONS)
    return "\n".join([*lines, f"@Arbiter public void end(Values r) {{ r.count = {len(results)}; {finals}}}", "}"])
