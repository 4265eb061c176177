import java.io.File;
import java.net.InetSocketAddress;
import java.util.EnumSet;
import javax.servlet.DispatcherType;
import org.apache.solr.servlet.CoreContainerProvider;
import org.apache.solr.servlet.SolrDispatchFilter;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;

/** Serves ZooKeeper and Solr on loopback. Maven has Solr only as libraries. */
class Launch {
    public static void main(String[] arguments) throws Exception {
        File data = new File("zookeeper");
        ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", Integer.getInteger("zookeeper.port")), 100)
            .startup(new ZooKeeperServer(data, data, 2000));

        Server server = new Server(new InetSocketAddress("127.0.0.1", Integer.getInteger("jetty.port")));
        ServletContextHandler context = new ServletContextHandler(server, "/solr");
        context.addEventListener(new CoreContainerProvider());
        context.addFilter(SolrDispatchFilter.class, "/*", EnumSet.of(DispatcherType.REQUEST));
        server.setStopAtShutdown(true);
        server.start();
        server.join();
    }
}
