import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.nifi.remote.Transaction;
import org.apache.nifi.remote.TransferDirection;
import org.apache.nifi.remote.client.SiteToSiteClient;
import org.apache.nifi.remote.protocol.DataPacket;
import org.apache.nifi.remote.protocol.SiteToSiteTransportProtocol;

/**
 * Moves a folder's files through NiFi's own Site-to-Site client, and prints how many each transaction had.
 *
 * <p>Arguments: send, receive or cancel; the URL; the port's name; whether to compress; the stores' folder; the folder.
 */
public class Client {
    private static final char[] PASSWORD = "apachenifi".toCharArray();

    public static void main(String[] arguments) throws Exception {
        var builder = new SiteToSiteClient.Builder()
                .url(arguments[1])
                .portName(arguments[2])
                .useCompression(Boolean.parseBoolean(arguments[3]))
                .sslContext(tls(arguments[4]))
                .transportProtocol(SiteToSiteTransportProtocol.HTTP)
                .requestBatchCount(3);
        try (SiteToSiteClient client = builder.build()) {
            Path folder = Path.of(arguments[5]);
            switch (arguments[0]) {
                case "send" -> send(client, folder);
                case "receive" -> receive(client, folder);
                default -> cancel(client);
            }
        }
        System.exit(0);
    }

    private static void send(SiteToSiteClient client, Path folder) throws Exception {
        Transaction transaction = client.createTransaction(TransferDirection.SEND);
        for (File file : folder.toFile().listFiles()) {
            transaction.send(Files.readAllBytes(file.toPath()), Map.of("filename", file.getName(), "note", "naïve 🙂"));
        }
        transaction.confirm();
        var completion = transaction.complete();
        System.out.println(completion.getDataPacketsTransferred() + (completion.isBackoff() ? " full" : ""));
    }

    private static void receive(SiteToSiteClient client, Path folder) throws Exception {
        for (int count = -1; count != 0; System.out.println(count)) {
            Transaction transaction = client.createTransaction(TransferDirection.RECEIVE);
            for (DataPacket packet; (packet = transaction.receive()) != null; ) {
                String name = packet.getAttributes().get("filename");
                Files.copy(packet.getData(), folder.resolve(name));
                Files.writeString(folder.resolve(name + ".note"), packet.getAttributes().get("note"), StandardCharsets.UTF_8);
            }
            transaction.confirm();
            count = transaction.complete().getDataPacketsTransferred();
        }
    }

    private static void cancel(SiteToSiteClient client) throws Exception {
        Transaction transaction = client.createTransaction(TransferDirection.RECEIVE);
        transaction.receive().getData().readAllBytes();
        transaction.cancel("a test");
    }

    private static SSLContext tls(String stores) throws Exception {
        var keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(new File(stores, "client.p12"), PASSWORD), PASSWORD);
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(KeyStore.getInstance(new File(stores, "trust.p12"), PASSWORD));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }
}
