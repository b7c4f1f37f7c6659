{{- define "flowsieve.demoPostgres" -}}
image: {{ .Values.demo.postgresImage | quote }}
command: [sh, -ec]
args:
  - |
    # Made under another name, so that an interrupted start leaves no half of a database.
    if [ ! -d /data/postgres ]; then
      rm -rf /data/new
      echo "$PASSWORD" >/tmp/password
      initdb --username=flowsieve --pwfile=/tmp/password --auth=scram-sha-256 --encoding=UTF8 --no-locale /data/new
      echo 'host all all all scram-sha-256' >/data/new/pg_hba.conf
      mv /data/new /data/postgres
    fi
    # Mounting the volume makes it writable by the group, which the server refuses.
    chmod 700 /data/postgres
    exec postgres -D /data/postgres -c listen_addresses='*' -c unix_socket_directories=
env:
  - name: PASSWORD
    valueFrom: { secretKeyRef: { name: {{ include "flowsieve.name" . }}-postgres, key: password } }
readinessProbe: { tcpSocket: { port: 5432 }, periodSeconds: 2 }
resources:
  requests: { cpu: 50m, memory: 128Mi }
  limits: { memory: 512Mi }
{{- end }}
{{- if .Values.demo.enabled }}
{{ include "flowsieve.demoServer" (list . "postgres" 5432 999 (include "flowsieve.demoPostgres" .)) }}
{{- end }}
