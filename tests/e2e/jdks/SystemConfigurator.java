// Stands for the class of this name in Red Hat's builds: it loads their library, and has their native.
package java.security;

public class SystemConfigurator {
    static {
        System.loadLibrary("systemconf");
    }

    public static native boolean getSystemFIPSEnabled();
}
