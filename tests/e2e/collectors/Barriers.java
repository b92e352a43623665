import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Hands tokens from one place to another, by every kind of load and store, while garbage keeps a collector going. Each
 * token is in one place only, so a barrier that is missing loses it, or leaves two copies with different counts.
 */
public class Barriers {
    static final int PLACES = 4000, WAYS = 8;

    static final class Token {
        final int id, hash = System.identityHashCode(this);
        final WeakReference<Token> witness = new WeakReference<>(this);
        int moves;

        Token(int id) {
            this.id = id;
        }
    }

    static final class Box implements Cloneable {
        Token field;
        Token[] element = new Token[1];
        AtomicReferenceArray<Token> atomic = new AtomicReferenceArray<>(1);
        int way;

        Box copy() throws CloneNotSupportedException {
            return (Box) clone();
        }
    }

    static final Box[] boxes = new Box[PLACES];
    static VarHandle handle;
    static Field reflected;
    static Token passing;
    static Object garbage;

    static void put(Box box, Token token, int way) throws Exception {
        box.way = way;
        switch (way) {
            case 0, 1 -> box.field = token;
            case 2 -> box.element[0] = token;
            case 3 -> System.arraycopy(new Token[] {token}, 0, box.element, 0, 1);
            case 4 -> require(box.atomic.compareAndSet(0, null, token));
            case 5 -> handle.setRelease(box, token);
            case 6 -> reflected.set(box, token);
            default -> Array.set(box.element, 0, token);
        }
    }

    static Token take(Box box) throws Exception {
        Token[] taken = new Token[1];
        switch (box.way) {
            case 0 -> taken[0] = box.field.witness.get();
            case 1 -> taken[0] = box.copy().field;
            case 2 -> taken = box.element.clone();
            case 3 -> System.arraycopy(box.element, 0, taken, 0, 1);
            case 4 -> require(box.atomic.compareAndSet(0, taken[0] = box.atomic.get(0).witness.get(), null));
            case 5 -> taken[0] = (Token) handle.getAndSet(box, (Token) null);
            case 6 -> taken[0] = (Token) reflected.get(box);
            default -> taken[0] = (Token) Array.get(box.element, 0);
        }
        box.field = null;
        System.arraycopy(new Token[1], 0, box.element, 0, 1);
        Token token = taken[0];
        require(token.witness.refersTo(token) && token.hash == System.identityHashCode(token));
        synchronized (token) {
            token.moves++;
        }
        return token;
    }

    static void require(boolean condition) {
        if (!condition) throw new AssertionError();
    }

    public static void main(String[] arguments) throws Exception {
        handle = MethodHandles.lookup().findVarHandle(Box.class, "field", Token.class);
        reflected = Box.class.getDeclaredField("field");
        Random random = new Random(1);
        int[] ids = new int[PLACES], moves = new int[PLACES];
        for (int i = 0; i < PLACES; i++) put(boxes[i] = new Box(), new Token(ids[i] = i), i % WAYS);
        for (int left = Integer.parseInt(arguments[0]); left > 0; left--) {
            int one = random.nextInt(PLACES), other = (one + 1 + random.nextInt(PLACES - 1)) % PLACES, id = ids[one];
            passing = take(boxes[one]);
            Token second = take(boxes[other]);
            require(passing.id == id && passing.moves == ++moves[id]);
            require(second.id == ids[other] && second.moves == ++moves[second.id]);
            put(boxes[one] = new Box(), second, random.nextInt(WAYS));
            put(boxes[other], passing, random.nextInt(WAYS));
            ids[one] = second.id;
            ids[other] = id;
            garbage = new byte[200];
        }
        System.out.println("done");
    }
}
