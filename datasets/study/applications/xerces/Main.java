import java.io.StringReader;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.*;
import org.xml.sax.InputSource;

/** The JDK's Xerces builds one large report after another from a template. */
public class Main {
    static int report(int sections) throws Exception {
        String row = "<row><cell kind='name'>name</cell><cell>12</cell><cell>34</cell></row>";
        Document document = DocumentBuilderFactory.newInstance().newDocumentBuilder()
            .parse(new InputSource(new StringReader("<report><section>" + row.repeat(50) + "</section></report>")));
        Element root = document.getDocumentElement();
        for (int i = 0; i < sections; i++) root.appendChild(root.getFirstChild().cloneNode(true));
        return root.getChildNodes().getLength();
    }

    public static void main(String[] args) throws Exception {
        for (int sections : new int[] {3_500, 7_000, 2_500, 5_000}) System.out.println(report(sections) + " sections");
    }
}
