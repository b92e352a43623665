/** Books some amounts, and then finds the total wrong. */
public final class Ledger {
    static int bookings;
    final long[] amounts = new long[150];
    long total;

    void book(int day, long amount) {
        amounts[day] = amount;
        total += amount;
        bookings++;
    }

    public static void main(String[] arguments) {
        Ledger ledger = new Ledger();
        long expected = 61;
        for (int day = 0; day < 3; day++) {
            ledger.book(day, 10L * (day + 1));
        }
        System.out.println("booked");
        if (ledger.total != expected) {
            throw new IllegalStateException("the total is wrong");
        }
    }
}
