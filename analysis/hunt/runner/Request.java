package reprise;

import java.util.List;

/** What the runner is to do: "list" the tests of classes, "run" tests, or run them and "report" on each. */
record Request(String verb, List<String> names) {}
