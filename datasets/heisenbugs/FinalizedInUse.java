import java.lang.ref.Reference;

/** A wrapper closes its channel when it is finalized. Once send() has read the field, nothing needs
 *  the wrapper, so compiled code may let it be finalized while the channel is still in use.
 *  buggy: exit 1. fixed: a reachability fence. */
public class FinalizedInUse {
    static class Channel {
        volatile boolean closed;
        int sent;

        void write(int value) {
            if (closed) throw new IllegalStateException("the channel was closed under its user");
            sent += value;
        }
    }

    final Channel channel = new Channel();

    void send() {
        Channel out = channel;
        for (int i = 0; i < 8; i++) out.write(i);
    }

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() { channel.closed = true; }

    public static void main(String[] args) {
        FinalizedInUse wrapper = new FinalizedInUse();
        if (args[0].equals("fixed")) {
            wrapper.send();
            Reference.reachabilityFence(wrapper);
        } else {
            wrapper.send();
        }
        System.out.println("ok");
    }
}
