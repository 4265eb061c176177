# Runs a flow continuously. Add replicas only if its source shares its work out, as a consumer group does.
#   kubectl create secret generic flow --from-file=flow.json
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flow
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels: {app: flow}
  template:
    metadata:
      labels: {app: flow}
    spec:
      # SIGTERM finishes and commits what has been taken.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: flow
          image: my-flow:1
          args: [RunFromRegistry, Continuous, --file, /etc/headrace/flow.json]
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
