import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.nifi.registry.client.*;
import org.apache.nifi.registry.client.impl.JerseyNiFiRegistryClient;
import org.apache.nifi.registry.flow.*;

/** Reads a flow that Headrace committed, and commits it as a new flow. Arguments: URL, bucket, flow. */
public class Client {
    public static void main(String[] arguments) throws Exception {
        String bucket = arguments[1], flow = arguments[2];
        var config = new NiFiRegistryClientConfig.Builder().baseUrl(arguments[0]).build();
        try (var client = new JerseyNiFiRegistryClient.Builder().config(config).build()) {
            var snapshots = client.getFlowSnapshotClient();
            var seen = new ObjectMapper().createObjectNode();
            seen.put("latest", snapshots.getLatest(bucket, flow).getSnapshotMetadata().getVersion());
            var first = snapshots.get(bucket, flow, 1);
            seen.put("processors", first.getFlowContents().getProcessors().size());
            try {
                snapshots.getLatest("other", flow);
            } catch (NiFiRegistryException refusal) {
                seen.put("refusal", refusal.getMessage());
            }

            var copy = new VersionedFlow();
            copy.setName("copy");
            copy.setBucketIdentifier(bucket);
            String id = client.getFlowClient().create(copy).getIdentifier();
            first.setFlow(null);
            first.setBucket(null);
            first.getSnapshotMetadata().setFlowIdentifier(id);
            seen.put("copy", id).put("version", snapshots.create(first).getSnapshotMetadata().getVersion());
            System.out.println(seen);
        }
    }
}
