from headrace._shipped.api import Failure, FlowFile, Output, Processor
from headrace._shipped.hdfs._codecs import CODEC, unpacked
from headrace._shipped.hdfs._hadoop import URL, Hadoop
from headrace._shipped.kinds import PerFile
from headrace._shipped.pickup import spooled


class FetchHDFS(Hadoop, Processor):
    """Replaces the content with that of a file in HDFS."""

    relationships = {
        "success": "With the file's content.",
        "failure": "The file is missing, forbidden or not compressed as stated.",
        "comms.failure": "Another try may succeed.",
    }
    writes = {"filename": "The file's name.", "hdfs.failure.reason": "Why it went to `failure`.", **URL}

    filename = PerFile("HDFS Filename", "The file's path.", default="${path}/${filename}")
    codec = CODEC

    def process(self, file: FlowFile) -> Output:
        try:
            path = self.path(self.filename, file)
            name, content = unpacked(self.text(self.codec), path, self.hdfs.read(path))
            url = self.hdfs.url(path)
            return Output(spooled(content), {"filename": name, "hadoop.file.url": url}, came_from=url)
        except (FileNotFoundError, PermissionError, Failure) as error:
            raise Failure(error, {"hdfs.failure.reason": str(error)}, penalize=True) from None
        except OSError as error:
            raise Failure(error, relationship="comms.failure", penalize=True) from None
