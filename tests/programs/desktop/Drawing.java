// options: -Djava.awt.headless=true
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.awt.GradientPaint;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.color.ColorSpace;
import java.awt.geom.Ellipse2D;
import java.awt.image.BufferedImage;
import java.awt.image.ColorConvertOp;
import java.awt.image.ConvolveOp;
import java.awt.image.Kernel;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import javax.imageio.ImageIO;

/** Each of the JDK's libraries for images gives HotSpot's pixels. */
public class Drawing {
    static final int SIDE = 64;

    static BufferedImage blank() {
        return new BufferedImage(SIDE, SIDE, BufferedImage.TYPE_INT_RGB);
    }

    static void show(String label, BufferedImage image) {
        System.out.println(label + " " + Arrays.hashCode(image.getRGB(0, 0, SIDE, SIDE, null, 0, SIDE)));
    }

    static BufferedImage through(String format, BufferedImage image) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        ImageIO.write(image, format, file);
        return ImageIO.read(new ByteArrayInputStream(file.toByteArray()));
    }

    public static void main(String[] arguments) throws IOException {
        ImageIO.setUseCache(false);
        BufferedImage image = blank();
        image.setRGB(1, 1, Color.ORANGE.getRGB());
        show("png", through("png", image));

        Graphics2D graphics = image.createGraphics();
        graphics.fillRect(4, 4, 20, 9);
        graphics.drawLine(0, 63, 40, 2);
        show("plain", image);
        graphics.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        graphics.setPaint(new GradientPaint(0, 0, Color.RED, SIDE, SIDE, new Color(0, 0, 255, 128)));
        graphics.setStroke(new BasicStroke(3));
        graphics.draw(new Ellipse2D.Double(5, 8, 50, 40));
        show("smooth", image);
        graphics.setColor(Color.GREEN);
        graphics.setFont(new Font(Font.SERIF, Font.PLAIN, 14));
        graphics.drawString("Office", 3, 40);
        show("text " + graphics.getFontMetrics().stringWidth("Office"), image);

        show("jpeg", through("jpg", image));
        show("blurred", new ConvolveOp(new Kernel(3, 1, new float[] {.25f, .5f, .25f})).filter(image, null));
        show("grey", new ColorConvertOp(ColorSpace.getInstance(ColorSpace.CS_GRAY), null).filter(image, blank()));
    }
}
