# Written by dashgen. Edits here are lost at the next build.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- rules/amd.yaml
- rules/ascend.yaml
- rules/dcgm.yaml
- rules/fabric.yaml
- rules/fleet.yaml
- rules/hami.yaml
- rules/kubernetes.yaml
- rules/neuron.yaml
- rules/slurm.yaml
