import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

/** Only the inline mock maker, which attaches an agent and retransforms, can mock a final class. */
public class Mocking {
    public static void main(String[] arguments) {
        Account account = mock(Account.class);
        when(account.balance()).thenReturn(42);
        System.out.println(account.balance() + " " + new Account().balance());
        verify(account).balance();
    }
}

final class Account {
    int balance() { return 1; }
}
