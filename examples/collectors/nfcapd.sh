#!/bin/sh
# nfdump as an IPFIX and NetFlow v9 collector: nfcapd.sh FOLDER PORT
# Send with --ipfix HOST:PORT/nfdump or --netflow HOST:PORT. To read:
#   nfdump -R FOLDER -6 -o 'fmt:%ts %td %sap %dap %pkt %byt %nbnam'
exec nfcapd -w "$1" -b 127.0.0.1 -p "$2" -B 8388608
