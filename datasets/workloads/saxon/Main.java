import java.io.StringReader;
import java.io.StringWriter;
import java.util.Random;
import java.util.zip.CRC32;
import javax.xml.transform.stream.StreamSource;
import net.sf.saxon.s9api.Processor;
import net.sf.saxon.s9api.XQueryEvaluator;
import net.sf.saxon.s9api.XdmNode;

/** Saxon parses a list of orders with the JDK's XML parser, and reports on it in XSLT 3 and in XQuery. */
public class Main {
    static final String STYLESHEET = """
        <xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                        xmlns:xs="http://www.w3.org/2001/XMLSchema">
          <xsl:output method="html" indent="yes"/>
          <xsl:template match="orders">
            <html><body><xsl:for-each-group select="order" group-by="@customer">
              <xsl:sort select="current-grouping-key()"/>
              <h1><xsl:value-of select="upper-case(current-grouping-key()),
                  format-number(sum(current-group()/xs:decimal(@price)), '#,##0.00')"/></h1>
              <ul><xsl:apply-templates select="current-group()"><xsl:sort select="@day"/></xsl:apply-templates></ul>
            </xsl:for-each-group></body></html>
          </xsl:template>
          <xsl:template match="order">
            <li><xsl:value-of select="format-date(xs:date(@day), '[D1o] [MNn]'), replace(., '(\\d)([a-z])', '$2-$1')"/></li>
          </xsl:template>
        </xsl:stylesheet>
        """;
    static final String QUERY = """
        string-join(subsequence(
            for $order in //order group by $month := month-from-date(xs:date($order/@day))
            order by count($order) descending, $month
            return $month || ':' || round(avg($order/xs:decimal(@price)), 2), 1, 6), ' ')
        """;

    static StreamSource source(String text) {
        return new StreamSource(new StringReader(text));
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        StringBuilder orders = new StringBuilder("<orders>");
        for (int i = 400 * (args.length > 0 ? Integer.parseInt(args[0]) : 1); i > 0; i--)
            orders.append("<order customer='c").append(random.nextInt(40)).append("' day='2020-0")
                .append(1 + random.nextInt(9)).append('-').append(10 + random.nextInt(19)).append("' price='")
                .append(random.nextInt(900)).append('.').append(random.nextInt(100)).append("'>")
                .append(Long.toString(random.nextLong(), 36)).append(" &amp; co</order>");
        Processor saxon = new Processor(false);
        XdmNode document = saxon.newDocumentBuilder().build(source(orders + "</orders>"));

        StringWriter page = new StringWriter();
        saxon.newXsltCompiler().compile(source(STYLESHEET)).load30().applyTemplates(document, saxon.newSerializer(page));
        CRC32 crc = new CRC32();
        crc.update(page.toString().getBytes("UTF-8"));
        System.out.printf("%d characters of HTML, crc %08x%n", page.getBuffer().length(), crc.getValue());

        XQueryEvaluator query = saxon.newXQueryCompiler().compile(QUERY).load();
        query.setContextItem(document);
        System.out.println("busiest months " + query.evaluateSingle().getStringValue());
    }
}
