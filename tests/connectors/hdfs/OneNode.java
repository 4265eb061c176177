import java.io.File;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** A NameNode and a DataNode in one process. Both are down while the file `down` exists, which spares a new JVM. */
public class OneNode {
    public static void main(String[] arguments) {
        try {
            DefaultMetricsSystem.setMiniClusterMode(true);
            NameNode.format(new HdfsConfiguration());
            while (true) {
                var names = NameNode.createNameNode(new String[0], new HdfsConfiguration());
                var data = DataNode.createDataNode(new String[0], new HdfsConfiguration());
                awaitDown(true);
                // Otherwise a request waits for the RPC server, which stops first, and holds the stop up for a minute.
                names.getHttpServer().stop();
                names.stop();
                data.shutdown();
                new File("stopped").createNewFile();
                awaitDown(false);
            }
        } catch (Throwable error) {
            error.printStackTrace();
            System.exit(1);
        }
    }

    static void awaitDown(boolean wanted) throws InterruptedException {
        while (new File("down").exists() != wanted) {
            Thread.sleep(50);
        }
    }
}
