// options: -Djava.awt.headless=true
// no asan: its dlopen passes over the fontconfig that comes with a JDK, and another finds other fonts
import java.awt.GraphicsEnvironment;

/** The fonts that are found depend on which fontconfig is loaded. */
public class FontFamilies {
    public static void main(String[] arguments) {
        for (String name : GraphicsEnvironment.getLocalGraphicsEnvironment().getAvailableFontFamilyNames())
            System.out.println(name);
    }
}
