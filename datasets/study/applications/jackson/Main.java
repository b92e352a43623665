import com.fasterxml.jackson.databind.*;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Random;

/** Jackson's trees fill a cache. An entry is replaced by an edited copy of another, or now and then parsed again. */
public class Main {
    public static void main(String[] args) throws Exception {
        ObjectMapper mapper = new ObjectMapper();
        String item = "{\"id\": 7, \"tags\": [\"new\", \"red\"], \"size\": {\"width\": 1.5, \"height\": 20}}";
        String text = "{\"items\": [" + (item + ",").repeat(19) + item + "]}";
        JsonNode[] cache = new JsonNode[8_000];
        Random random = new Random(1);
        long items = 0;
        for (int i = 0; i < 3 * cache.length; i++) {
            JsonNode tree = i % 16 == 0 ? mapper.readTree(text) : cache[random.nextInt(Math.min(i, cache.length))].deepCopy();
            cache[i < cache.length ? i : random.nextInt(cache.length)] = ((ObjectNode) tree).put("version", i);
            items += tree.get("items").size();
        }
        System.out.println(items + " items");
    }
}
