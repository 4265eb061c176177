# A cluster of three durable nodes, on an etcd that you run. The certificate must name *.headrace.NAMESPACE.svc, and
# headrace-api.NAMESPACE.svc for clients.
#   kubectl create secret generic headrace --from-literal=password=... --from-literal=cluster-secret=...
#   kubectl create secret generic headrace-tls --from-file=tls.crt --from-file=tls.key --from-file=ca.crt
# Before you lower `replicas`, run `headrace cluster offload` and `remove` for the pods that will go.
apiVersion: v1
kind: Service
metadata:
  name: headrace
spec:
  clusterIP: None
  # A node that is joining or offloading is not ready, and the others must reach it all the same.
  publishNotReadyAddresses: true
  selector: {app: headrace}
  ports:
    - {name: https, port: 8443}
---
apiVersion: v1
kind: Service
metadata:
  name: headrace-api
spec:
  selector: {app: headrace}
  ports:
    - {name: https, port: 8443}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: headrace
spec:
  serviceName: headrace
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: headrace}
  template:
    metadata:
      labels: {app: headrace}
    spec:
      # SIGTERM lets processors finish, stores their state and hands the primary's role on.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: headrace
          image: my-headrace:1
          command: [headrace, serve]
          args:
            - --data=/var/lib/headrace/data
            - --extensions=/opt/headrace/extensions
            - --host=0.0.0.0
            - --port=8443
            - --tls-certificate=/etc/headrace/tls.crt
            - --tls-key=/etc/headrace/tls.key
            - --node-ca=/etc/headrace/ca.crt
            - --advertise=https://$(POD).headrace.$(NAMESPACE).svc:8443
            - --etcd=http://etcd-0.etcd:2379,http://etcd-1.etcd:2379,http://etcd-2.etcd:2379
          env:
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: HEADRACE_PASSWORD, valueFrom: {secretKeyRef: {name: headrace, key: password}}}
            - {name: HEADRACE_CLUSTER_SECRET, valueFrom: {secretKeyRef: {name: headrace, key: cluster-secret}}}
          ports:
            - {name: https, containerPort: 8443}
          readinessProbe:
            httpGet: {path: /health/ready, port: https, scheme: HTTPS}
          livenessProbe:
            httpGet: {path: /health/live, port: https, scheme: HTTPS}
            initialDelaySeconds: 30
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /var/lib/headrace}
            - {name: tls, mountPath: /etc/headrace, readOnly: true}
      volumes:
        - name: tls
          secret:
            secretName: headrace-tls
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
