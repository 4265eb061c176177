# Runs a flow once. A run that fails has acknowledged nothing, so it is safe to try again.
#   kubectl create secret generic flow --from-file=flow.json
apiVersion: batch/v1
kind: Job
metadata:
  name: flow
spec:
  backoffLimit: 3
  template:
    spec:
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: flow
          image: my-flow:1
          args: [RunFromRegistry, Once, --file, /etc/headrace/flow.json]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: configuration, mountPath: /etc/headrace, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: configuration
          secret:
            secretName: flow
        - name: scratch
          emptyDir: {}
