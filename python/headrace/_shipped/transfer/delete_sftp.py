import posixpath
from typing import cast

from headrace._shipped.api import Failure, FlowFile, Output, Processor, Property
from headrace._shipped.kinds import PerFile, Unused
from headrace._shipped.transfer._sftp import Sftp, SftpClient


class DeleteSFTP(SftpClient, Processor):
    """Deletes a file or an empty directory on an SFTP server."""

    relationships = {"success": "It is deleted.", "not found": "It did not exist.", "failure": "It stays."}

    strategy = Property("Removal Strategy", "What is deleted.", default="FILE", choices=["FILE", "DIRECTORY"])
    folder = PerFile("Directory Path", "The directory.", default="${path}")
    name = PerFile("Filename", "A file right in it.", default="${filename}", depends_on={"Removal Strategy": ["FILE"]})
    batch_size = Unused("Batch Size")

    def process(self, file: FlowFile) -> Output:
        folder, name = self.text(self.folder, file) or "", self.text(self.name, file) or ""
        is_file = self.text(self.strategy) == "FILE"
        if is_file and (name in ("", ".", "..") or "/" in name or "..\\" in name):
            raise Failure(f"{name!r} is not a file right in the directory", penalize=True)
        try:
            with self.session(file) as remote:
                if is_file:
                    remote.remove(posixpath.join(folder, name))
                else:
                    cast(Sftp, remote).files.rmdir(folder)
        except FileNotFoundError:
            return Output(relationship="not found")
        except OSError as error:
            raise Failure(error, penalize=True) from None
        return Output()
