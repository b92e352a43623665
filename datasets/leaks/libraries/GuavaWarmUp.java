import com.google.common.cache.*;

/** Healthy: a Guava cache with a maximum size, which the run is too short to reach. */
public class GuavaWarmUp {
    static final Cache<Integer, byte[]> PROFILES = CacheBuilder.newBuilder().maximumSize(20_000).build();

    public static void main(String[] args) {
        for (int user = 0; user < 8000; user++) PROFILES.put(user, new byte[500]);
    }
}
