// options: -Djava.awt.headless=true
import java.awt.Font;
import java.awt.GraphicsEnvironment;
import java.awt.font.FontRenderContext;
import java.util.Arrays;

/** Fonts before any drawing: their library needs symbols of the one for drawing. */
public class Fonts {
    public static void main(String[] arguments) {
        String[] families = GraphicsEnvironment.getLocalGraphicsEnvironment().getAvailableFontFamilyNames();
        // Which others there are depends on the fontconfig that is loaded, and ASan's dlopen passes over a JDK's own.
        System.out.println(Arrays.stream(families).filter(name -> name.startsWith("DejaVu Sans Mono")).toList());
        Font font = new Font(Font.MONOSPACED, Font.BOLD, 20);
        System.out.println(font.getStringBounds("Width", new FontRenderContext(null, true, true)));
    }
}
