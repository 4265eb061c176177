from pathlib import Path

from headrace._shipped.api import Failure, FlowFile, Property, Service


class StandardFileResourceService(Service):
    """Has an upload take its bytes from a local file, which then need not pass through the flow."""

    package, bundle = "org.apache.nifi.fileresource.service", "nifi-file-resource-service-nar"
    provides = ["FileResourceService"]

    path = Property(
        "File Path",
        "The file.",
        default="${absolute.path}/${filename}",
        expressions="attributes",
        formerly=["file-path"],
    )

    def resource(self, file: FlowFile) -> FlowFile:
        path = Path(self.text(self.path, file) or "")
        if not path.is_file():
            raise Failure(f"{path} is not a file", penalize=True)
        return FlowFile(path)
