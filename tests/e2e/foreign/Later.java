/** JNI's later functions, and native methods on virtual threads, of which all have one carrier. */
public class Later {
    static native int version();

    static native boolean isVirtual(Object thread);

    static native long length(String text);

    static native int callBack();

    static void pause() throws InterruptedException {
        Thread.sleep(2);
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        System.out.printf("%x %b %b %d%n", version(), isVirtual(Thread.currentThread()), isVirtual(null), length("é\0"));
        for (int i = 0; i < 3; i++)
            Thread.startVirtualThread(() -> System.out.println(isVirtual(Thread.currentThread()) + " " + callBack())).join();
        System.out.println(callBack());
    }
}
