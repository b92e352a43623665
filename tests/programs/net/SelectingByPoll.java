// The same on the library's other selector.
// options: -Djava.nio.channels.spi.SelectorProvider=sun.nio.ch.PollSelectorProvider
public class SelectingByPoll {
    public static void main(String[] args) throws Exception {
        Selecting.main(args);
        System.out.println(Selecting.selector.getClass());
    }
}
