apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
clusterDNS: [10.244.0.1]
clusterDomain: cluster.local
resolvConf: ''
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 0
makeIPTablesUtilChains: false
# The images cannot be pulled again, and the host's disk is not this node's to judge.
imageGCHighThresholdPercent: 100
localStorageCapacityIsolation: false
evictionHard: { memory.available: 0% }
