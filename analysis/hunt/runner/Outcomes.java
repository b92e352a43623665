package reprise;

import java.util.ArrayList;
import java.util.List;

/** Keeps the first failure, and may report how each selection fares. Tests may run in parallel. */
final class Outcomes {
    private final boolean reports;
    private final List<Selection> waiting = new ArrayList<>();
    private List<Selection> group;
    private Throwable failure;
    private boolean hasTested, hasGroupFailed;

    Outcomes(boolean reports) {
        this.reports = reports;
    }

    void beginGroup(List<Selection> selections) {
        group = selections;
        waiting.clear();
        waiting.addAll(selections);
        hasGroupFailed = false;
    }

    /** What fails around the tests is laid at the first that did not start, or else at the last. */
    void endGroup() {
        if (hasGroupFailed) Reports.send("failed", (waiting.isEmpty() ? group.get(group.size() - 1) : waiting.get(0)).name(), "");
    }

    void end() {
        if (reports) Reports.send("end", "", "");
    }

    /** Without that, names are not needed, and a trial is spared the work of finding them. */
    boolean reports() {
        return reports;
    }

    private boolean report(String kind, String test) {
        for (int i = 0; reports && i < group.size(); i++)
            if (group.get(i).covers(test)) {
                Selection selection = group.get(i);
                for (int j = waiting.size(); j-- > 0; )
                    if (waiting.get(j) == selection) waiting.remove(j);
                Reports.send(kind, selection.name(), test);
                return true;
            }
        return false;
    }

    synchronized void started(String test) {
        report("started", test);
    }

    synchronized void passed(String test) {
        hasTested = true;
        report("passed", test);
    }

    /** The name may be that of what holds the tests. */
    synchronized void failed(String test, Throwable thrown) {
        if (failure == null) failure = thrown != null ? thrown : new AssertionError("the test failed without an exception");
        hasGroupFailed |= !report("failed", test) && reports;
    }

    synchronized Throwable failure() {
        return failure;
    }

    synchronized boolean hasTested() {
        return hasTested;
    }
}
