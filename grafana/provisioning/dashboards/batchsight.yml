apiVersion: 1

providers:
  - name: batchsight
    folder: batchsight
    type: file
    options:
      path: ${BATCHSIGHT_DASHBOARDS}
