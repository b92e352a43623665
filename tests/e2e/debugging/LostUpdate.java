/** Two deposits, of which one can be lost. */
public class LostUpdate {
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
        if (args.length > 0) {
            new Thread(() -> audit(account), "auditor").start();
        } else {
            audit(account);
        }
    }

    static void audit(Account account) {
        if (account.balance != 30) {
            throw new AssertionError("the balance is " + account.balance);
        }
    }
}
