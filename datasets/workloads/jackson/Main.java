import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.math.BigDecimal;
import java.util.*;
import java.util.zip.CRC32;

/** Jackson binds records, beans and generic collections to JSON and back, by reflection and annotations. */
public class Main {
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes({@JsonSubTypes.Type(Sale.class), @JsonSubTypes.Type(Visit.class)})
    sealed interface Event permits Sale, Visit {}

    enum Channel { WEB, SHOP, @JsonProperty("by phone") PHONE }

    record Sale(UUID id, BigDecimal price, Channel channel) implements Event {}

    record Visit(@JsonProperty("where") double[] position, Map<String, List<Integer>> pages) implements Event {}

    public static class Customer<E> {
        public String name;
        private final List<E> events = new ArrayList<>();

        public List<E> getEvents() { return events; }
    }

    static Event event(Random random) {
        if (random.nextBoolean())
            return new Sale(new UUID(random.nextLong(), random.nextLong()), BigDecimal.valueOf(random.nextInt(99999), 2),
                Channel.values()[random.nextInt(3)]);
        return new Visit(new double[] {random.nextGaussian(), random.nextDouble()},
            Map.of("/item/" + random.nextInt(50), List.of(random.nextInt(), random.nextInt(9))));
    }

    public static void main(String[] args) throws Exception {
        // The order of a class's methods is the JVM's choice, so the output must not follow it.
        ObjectMapper mapper = JsonMapper.builder().enable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY).build();
        TypeReference<List<Customer<Event>>> type = new TypeReference<>() {};
        Random random = new Random(1);
        CRC32 crc = new CRC32();
        long length = 0, sales = 0;
        for (int batch = 12 * (args.length > 0 ? Integer.parseInt(args[0]) : 1); batch > 0; batch--) {
            List<Customer<Event>> customers = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
                Customer<Event> customer = new Customer<>();
                customer.name = "\"Zo\u00eb\" " + random.nextInt(1000);
                for (int n = random.nextInt(16); n > 0; n--) customer.getEvents().add(event(random));
                customers.add(customer);
            }
            byte[] json = mapper.writerFor(type).withDefaultPrettyPrinter().writeValueAsBytes(customers);
            crc.update(mapper.writerFor(type).writeValueAsBytes(mapper.readValue(json, type)));
            sales += mapper.readTree(json).findValues("price").size();
            length += json.length;
        }
        System.out.printf("%d bytes, %d sales, crc %08x%n", length, sales, crc.getValue());
        try {
            mapper.readValue("[{\"events\": [{\"kind\": \"Main$Sale\", \"channel\": \"post\"}]}]", type);
        } catch (JsonMappingException e) {
            System.out.println(e.getPathReference());
        }
    }
}
