import java.util.Set;
import java.util.concurrent.*;
import javax.jms.*;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;

/** An order is noted as pending only after it is sent, so the listener may get one that it does not know. */
public class ActiveMqEarlyReply {
    static final Set<String> pending = ConcurrentHashMap.newKeySet();
    static final CompletableFuture<Boolean> wasKnown = new CompletableFuture<>();

    static void onOrder(Message message) {
        try {
            wasKnown.complete(pending.remove(((TextMessage) message).getText()));
        } catch (JMSException e) {
            wasKnown.completeExceptionally(e);
        }
    }

    public static void main(String[] args) throws Exception {
        BrokerService broker = new BrokerService();
        broker.setPersistent(false);
        broker.setUseJmx(false);
        broker.setUseShutdownHook(false);
        broker.start();
        Connection connection = new ActiveMQConnectionFactory("vm://localhost?create=false").createConnection();
        connection.start();
        Session receiving = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        Session sending = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        Queue orders = sending.createQueue("orders");
        receiving.createConsumer(orders).setMessageListener(ActiveMqEarlyReply::onOrder);
        MessageProducer producer = sending.createProducer(orders);
        producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        if (args[0].equals("fixed")) pending.add("tea");
        producer.send(sending.createTextMessage("tea"));
        pending.add("tea");
        if (!wasKnown.get()) throw new AssertionError("an order came that was not pending");
        System.exit(0);
    }
}
