"""Stands in for a kubelet, without containers, until the namespace's Jobs have ended.

Each pod's command runs in one of the lab's hosts, as the pod's user, on a read-only root with the
pod's volumes and variables. Its probes are tried, and its end is told to the API server.

Usage: pod_runner.py FOLDER NET
"""

import base64
import json
import os
import shutil
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FOLDER = Path(sys.argv[1])
NET = sys.argv[2]
HOSTS = FOLDER / "hosts"


def kubectl(*arguments: str) -> Any:
    return json.loads(subprocess.check_output(["kubectl", *arguments, "--output=json"]))


def write_secret(folder: Path, source: Json) -> None:
    """Lays the files out behind links, as a kubelet does."""
    data = kubectl("get", "secret", source["secretName"])["data"]
    for item in source["items"]:
        file = folder / "..data" / item["path"]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(base64.b64decode(data[item["key"]]))
        file.chmod(source["defaultMode"])
    for entry in (folder / "..data").iterdir():
        (folder / entry.name).symlink_to(Path("..data") / entry.name)


class Pod:
    def __init__(self, pod: Json, host: int) -> None:
        self.metadata = pod["metadata"]
        self.spec = pod["spec"]
        (self.container,) = self.spec["containers"]
        self.host = host
        self.address = f"{NET}.{host}"
        self.hostname = self.spec.get("hostname", self.metadata["name"])
        self.unanswered = [probe for name, probe in self.container.items() if "Probe" in name]
        self.process: subprocess.Popen[bytes] | None = None
        self.ended = False

    def names(self, services: list[Json]) -> list[str]:
        """Those by which the cluster's DNS would lead here, the canonical one first."""
        names = []
        for service in services:
            name = service["metadata"]["name"]
            if not service["spec"]["selector"].items() <= self.metadata["labels"].items():
                continue
            if self.spec.get("subdomain") == name:
                names.append(f"{self.hostname}.{name}.{self.metadata['namespace']}.svc")
            if self.spec.get("subdomain") != name or service["spec"]["clusterIP"] != "None":
                names.append(name)
        return [*names, self.hostname]

    def mounts(self) -> list[str]:
        volumes = {volume["name"]: volume for volume in self.spec["volumes"]}
        options = []
        for mount in self.container["volumeMounts"]:
            volume = volumes[mount["name"]]
            if "projected" in volume:  # The service account's token, which Rowhouse never reads.
                continue
            folder = FOLDER / self.metadata["name"] / volume["name"]
            if "persistentVolumeClaim" in volume:
                folder = FOLDER / "claims" / volume["persistentVolumeClaim"]["claimName"]
            folder.mkdir(parents=True, exist_ok=True)
            if "secret" in volume:
                write_secret(folder, volume["secret"])
            group = str(self.spec["securityContext"]["fsGroup"])
            subprocess.check_call(["chgrp", "-R", group, f"{folder}/"])
            folder.chmod(0o2775)
            kind = "--ro-bind" if "secret" in volume else "--bind"
            # bwrap would make the folders on the way for root alone.
            options += ["--perms", "0755", "--dir", str(Path(mount["mountPath"]).parent)]
            options += [kind, str(folder), mount["mountPath"]]
        return options

    def variables(self) -> list[str]:
        fields = {
            f"metadata.{kind}['{name}']": value
            for kind in ("labels", "annotations")
            for name, value in self.metadata.get(kind, {}).items()
        }
        return [
            f"{variable['name']}={fields[variable['valueFrom']['fieldRef']['fieldPath']]}"
            for variable in self.container.get("env", [])
        ]

    def start(self) -> None:
        security = self.spec["securityContext"]
        sandbox = f"""ip netns exec pod{self.host} bwrap --unshare-uts --hostname {self.hostname}
            --cap-add CAP_SETUID --cap-add CAP_SETGID --proc /proc --dev /dev --ro-bind /sys /sys
            --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64
            --perms 0755 --dir /etc --ro-bind {HOSTS} /etc/hosts
            --ro-bind {shutil.which("rowhouse")} /rowhouse""".split()
        sandbox += [*self.mounts(), "--remount-ro", "/", "--chdir", self.container["workingDir"]]
        user = f"""setpriv --reuid={security["runAsUser"]} --regid={security["fsGroup"]}
            --clear-groups env --ignore-environment PATH=/ HOSTNAME={self.hostname}""".split()
        command = self.container["command"] + self.container["args"]
        self.process = subprocess.Popen(
            sandbox + user + self.variables() + command, start_new_session=True
        )
        job = self.metadata["labels"].get("job-name", self.metadata["name"])
        (FOLDER / f"{job}.pid").write_text(str(self.process.pid))

    def answers(self, probe: Json) -> bool:
        ports = {port["name"]: port["containerPort"] for port in self.container["ports"]}
        url = f"http://{self.address}:{ports[probe['httpGet']['port']]}{probe['httpGet']['path']}"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            opener.open(url, timeout=probe["timeoutSeconds"]).close()
        except OSError:
            return False
        return True

    def tend(self) -> None:
        if self.process is None:
            self.start()
            return
        if self.unanswered:
            self.unanswered = [probe for probe in self.unanswered if not self.answers(probe)]
            if not self.unanswered:
                print(f"{self.metadata['name']} has answered its probes", flush=True)
        status = self.process.poll()
        if status is None:
            return
        self.ended = True
        if self.unanswered and status == 0:
            sys.exit(f"{self.hostname} ended, and never answered a probe")
        code = status if status >= 0 else 128 - status
        container = {"name": self.container["name"], "state": {"terminated": {"exitCode": code}}}
        news = {"phase": "Failed" if code else "Succeeded", "containerStatuses": [container]}
        patch = f"--patch={json.dumps({'status': news})}"
        kubectl("patch", "pod", self.metadata["name"], "--subresource=status", patch)


def main() -> None:
    os.umask(0o022)
    services = kubectl("get", "services")["items"]
    pods: dict[str, Pod] = {}
    while True:
        objects = kubectl("get", "jobs,pods")["items"]
        jobs = [job for job in objects if job["kind"] == "Job"]
        states = [{c["type"] for c in job["status"].get("conditions", [])} for job in jobs]
        if any("Failed" in state for state in states):
            sys.exit("a Job has failed")
        if jobs and all("Complete" in state for state in states):
            return
        for pod in objects:
            if pod["kind"] == "Pod" and pod["metadata"]["name"] not in pods:
                pods[pod["metadata"]["name"]] = Pod(pod, len(pods) + 1)
        alive = [pod for pod in pods.values() if not pod.ended]
        # In place and never empty, since the pods have this very file.
        lines = "".join(f"{pod.address} {' '.join(pod.names(services))}\n" for pod in alive)
        HOSTS.touch()
        with HOSTS.open("r+") as file:
            file.write(lines.ljust(4096, "\n"))
        for pod in alive:
            pod.tend()
        time.sleep(0.2)


if __name__ == "__main__":
    main()
