// options: -Djava.awt.headless=true
import java.awt.Font;
import java.awt.font.FontRenderContext;

/** Fonts before any drawing: their library needs symbols of the one for drawing. */
public class Fonts {
    public static void main(String[] arguments) {
        Font font = new Font(Font.MONOSPACED, Font.BOLD, 20);
        System.out.println(font.getStringBounds("Width", new FontRenderContext(null, true, true)));
    }
}
