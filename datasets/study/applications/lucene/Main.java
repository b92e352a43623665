import java.util.Random;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.BytesRef;

/** Lucene buffers documents with attachments for one batch after another, and each batch is rolled back. */
public class Main {
    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        for (int batch = 0; batch < 4; batch++) {
            var options = new IndexWriterConfig(new WhitespaceAnalyzer()).setRAMBufferSizeMB(1024);
            IndexWriter writer = new IndexWriter(new ByteBuffersDirectory(), options);
            for (int id = 0; id < 20_000 + 5_000 * (batch % 3); id++) {
                Document document = new Document();
                document.add(new StringField("id", "document " + id, Field.Store.NO));
                document.add(new TextField("title", "w" + random.nextInt(9999) + " w" + random.nextInt(99), Field.Store.NO));
                document.add(new BinaryDocValuesField("attachment", new BytesRef(new byte[random.nextInt(8000)])));
                writer.addDocument(document);
            }
            System.out.println(writer.numRamDocs() + " documents");
            writer.rollback();
        }
    }
}
