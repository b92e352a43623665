/** Two threads deposit 10 and 20. Once in a great while the balance is not 30. */
public class Deposits {
    static class Account {
        int balance;

        void deposit(int amount) {
            int before = balance;
            balance = before + amount;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Account account = new Account();
        Thread alice = new Thread(() -> account.deposit(10), "alice");
        Thread bob = new Thread(() -> account.deposit(20), "bob");
        alice.start();
        bob.start();
        alice.join();
        bob.join();
        if (account.balance != 30) {
            throw new AssertionError("the balance is " + account.balance);
        }
    }
}
