# TagSpace on 2 servers and 2 trainers, as the four pods of one Indexed Job. See docs/jobs.md.
apiVersion: v1
kind: Service
metadata:
  name: tagspace
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {job-name: tagspace}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: tagspace
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # For all pods together, and an eviction ends all four.
  backoffLimit: 40
  podFailurePolicy:
    rules:
      # Wrong flags or input, which a restart would not mend.
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
  template:
    spec:
      subdomain: tagspace
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: rowhouse
          image: rowhouse:1.0.0
          command: [rowhouse, train, --role=auto, --pservers=2, --trainers=2]
          args:
            - --input=train.txt
            - --model_dir=model
            - --snapshot_dir=snapshots
            - --key_dir=/keys
            # Kubernetes waits up to 10 minutes before it replaces a pod.
            - --timeout_secs=720
            - --startup_timeout_secs=1200
          workingDir: /data
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: keys, mountPath: /keys}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: rowhouse-data}
        - name: scratch
          emptyDir: {}
        - name: keys
          secret:
            secretName: tagspace-keys
            items:
              - {key: server.secret, path: server.secret}
              - {key: server.public, path: server.public}
              - {key: client.secret, path: client.secret}
              - {key: client.public, path: allowed/client.public}
