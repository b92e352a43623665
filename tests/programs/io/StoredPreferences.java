// options: -Djava.util.prefs.userRoot=.
import java.io.File;
import java.util.prefs.Preferences;

/** Preferences reach their files, under the locks that guard them. */
public class StoredPreferences {
    public static void main(String[] arguments) throws Exception {
        Preferences node = Preferences.userRoot().node("colours");
        node.put("sky", "blue");
        node.sync();
        System.out.println(node.get("sky", null) + " " + new File(".java/.userPrefs/colours/prefs.xml").length());
    }
}
