// -ea and -da for classes and packages, as the VM and as a loader that has taken over the rules sees them.
// options: -ea:... -da:Assertions$Off -ea:java.util... -da:java.util.concurrent... -ea:java.util.concurrent.Future
public class Assertions {
    static class Off {}

    static void print() {
        for (Class<?> type : new Class<?>[] {Assertions.class, Off.class, String.class, java.util.zip.CRC32.class,
                 java.util.concurrent.Future.class, java.util.concurrent.locks.Lock.class, int.class}) {
            System.out.println(type + " " + type.desiredAssertionStatus());
        }
    }

    public static void main(String[] arguments) {
        print();
        Assertions.class.getClassLoader().setClassAssertionStatus("Other", true);
        print();
    }
}
