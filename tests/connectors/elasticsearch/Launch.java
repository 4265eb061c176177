import java.util.List;
import java.util.Map;
import org.opensearch.common.logging.LogConfigurator;
import org.opensearch.common.settings.Settings;
import org.opensearch.index.reindex.ReindexPlugin;
import org.opensearch.node.InternalSettingsPreparer;
import org.opensearch.node.Node;
import org.opensearch.plugins.Plugin;
import org.opensearch.transport.Netty4Plugin;

/** One OpenSearch node, from the jars alone. The arguments are its two ports. */
public class Launch extends Node {
    Launch(Settings settings, List<Class<? extends Plugin>> plugins) {
        super(InternalSettingsPreparer.prepareEnvironment(settings, Map.of(), null, () -> "node"), plugins, true);
    }

    public static void main(String[] ports) throws Exception {
        Settings settings = Settings.builder()
            .put("path.home", System.getProperty("user.dir"))
            .put("network.host", "127.0.0.1")
            .put("http.port", ports[0])
            .put("transport.port", ports[1])
            .put("discovery.type", "single-node")
            .put("cluster.routing.allocation.disk.threshold_enabled", false)
            .build();
        LogConfigurator.configureWithoutConfig(settings);
        new Launch(settings, List.of(Netty4Plugin.class, ReindexPlugin.class)).start();
        Thread.currentThread().join();
    }
}
