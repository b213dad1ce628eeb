rule_files: [../rules/node.yml]
evaluation_interval: 1m

tests:
  - name: a host comes from the node role, else gmond, else node_exporter, and never from two
    interval: 1m
    input_series:
      - {series: 'batchsight_cluster_info{job="batchsight", instance="head", cluster="c"}', values: 1x5}
      # a has all three until its node role stops; b has the last two; c has the last.
      - {series: 'hpc_host_load1{job="batchsight-node", instance="a", cluster="c", node="a"}', values: 1 1 1 stale}
      - {series: 'hpc_host_load1{job="batchsight", instance="head", cluster="c", node="a"}', values: 20x5}
      - {series: 'hpc_host_load1{job="batchsight", instance="head", cluster="c", node="b"}', values: 30x5}
      - {series: 'node_load1{job="node", instance="a", cluster="c", node="a"}', values: 400x5}
      - {series: 'node_load1{job="node", instance="b", cluster="c", node="b"}', values: 500x5}
      - {series: 'node_load1{job="node", instance="c", cluster="c", node="c"}', values: 600x5}
      - {series: 'node_load1{job="node", instance="web-server"}', values: 700x5}
    promql_expr_test:
      - expr: hpc:host_load1
        eval_time: 2m
        exp_samples:
          - {labels: 'hpc:host_load1{cluster="c", node="a"}', value: 1}
          - {labels: 'hpc:host_load1{cluster="c", node="b"}', value: 30}
          - {labels: 'hpc:host_load1{cluster="c", node="c"}', value: 600}
      - expr: hpc:host_load1{node="a"}
        eval_time: 3m
        exp_samples: [{labels: 'hpc:host_load1{cluster="c", node="a"}', value: 20}]

  - name: counters and percentages give the same CPU ratios, and sources' modes are not mixed
    interval: 1m
    input_series:
      - {series: 'hpc_host_cpu_seconds_total{cluster="c", node="a", mode="user"}', values: 1000+90x3}
      - {series: 'hpc_host_cpu_seconds_total{cluster="c", node="a", mode="idle"}', values: 1000+30x3}
      - {series: 'hpc_host_cpu_ratio{cluster="c", node="a", mode="nice"}', values: 0.5x3}
      - {series: 'hpc_host_cpu_ratio{cluster="c", node="b", mode="user"}', values: 0.75x3}
      - {series: 'node_cpu_seconds_total{cluster="c", node="c", cpu="0", mode="user"}', values: 1000+60x3}
      - {series: 'node_cpu_seconds_total{cluster="c", node="c", cpu="0", mode="idle"}', values: 1000x3}
      - {series: 'node_cpu_seconds_total{cluster="c", node="c", cpu="1", mode="user"}', values: 1000+30x3}
      - {series: 'node_cpu_seconds_total{cluster="c", node="c", cpu="1", mode="idle"}', values: 1000+30x3}
      # Counters that stand still say nothing.
      - {series: 'hpc_host_cpu_seconds_total{cluster="c", node="frozen", mode="user"}', values: 1000x3}
    promql_expr_test:
      - expr: hpc:host_cpu_ratio{mode!="idle"}
        eval_time: 3m
        exp_samples:
          - {labels: 'hpc:host_cpu_ratio{cluster="c", node="a", mode="user"}', value: 0.75}
          - {labels: 'hpc:host_cpu_ratio{cluster="c", node="b", mode="user"}', value: 0.75}
          - {labels: 'hpc:host_cpu_ratio{cluster="c", node="c", mode="user"}', value: 0.75}
      - expr: hpc:host_cpus
        eval_time: 3m
        exp_samples: [{labels: 'hpc:host_cpus{cluster="c", node="c"}', value: 2}]

  - name: traffic is added over real devices only, once however often a node is scraped
    interval: 1m
    input_series:
      - {series: 'hpc_host_network_sent_bytes_total{job="x", cluster="c", node="a", device="eth0"}', values: 9000+60x3}
      - {series: 'hpc_host_network_sent_bytes_total{job="x", cluster="c", node="a", device="eth1"}', values: 9000+120x3}
      - {series: 'hpc_host_network_sent_bytes_total{job="y", cluster="c", node="a", device="eth1"}', values: 9000+120x3}
      - {series: 'hpc_host_network_sent_bytes_per_second{cluster="c", node="b"}', values: 7x3}
      - {series: 'node_network_transmit_bytes_total{cluster="c", node="c", device="eno1"}', values: 9000+300x3}
      - {series: 'node_network_transmit_bytes_total{cluster="c", node="c", device="eno1.20"}', values: 9000+300x3}
      - {series: 'node_network_transmit_bytes_total{cluster="c", node="c", device="bond0"}', values: 9000+300x3}
      - {series: 'node_network_transmit_bytes_total{cluster="c", node="c", device="lo"}', values: 9000+600x3}
      - {series: 'hpc_host_infiniband_sent_bytes_total{cluster="c", node="a", port="mlx5_0:1"}', values: 9000+480x3}
      - {series: 'node_infiniband_port_data_transmitted_bytes_total{cluster="c", node="c", device="mlx5_0", port="1"}', values: 9000+540x3}
      - {series: 'node_disk_read_bytes_total{cluster="c", node="c", device="nvme0n1"}', values: 9000+240x3}
      - {series: 'node_disk_read_bytes_total{cluster="c", node="c", device="dm-0"}', values: 9000+240x3}
    promql_expr_test:
      - expr: '{__name__=~"hpc:host_.*_per_second"}'
        eval_time: 3m
        exp_samples:
          - {labels: 'hpc:host_network_sent_bytes_per_second{cluster="c", node="a"}', value: 3}
          - {labels: 'hpc:host_network_sent_bytes_per_second{cluster="c", node="b"}', value: 7}
          - {labels: 'hpc:host_network_sent_bytes_per_second{cluster="c", node="c"}', value: 5}
          - {labels: 'hpc:host_infiniband_sent_bytes_per_second{cluster="c", node="a"}', value: 8}
          - {labels: 'hpc:host_infiniband_sent_bytes_per_second{cluster="c", node="c"}', value: 9}
          - {labels: 'hpc:host_disk_read_bytes_per_second{cluster="c", node="c"}', value: 4}

  - name: used memory leaves out cache but not shared memory; the fullest disk is not the mean
    interval: 1m
    input_series:
      - {series: 'hpc_host_memory_bytes{cluster="c", node="a"}', values: '1000'}
      - {series: 'hpc_host_memory_free_bytes{cluster="c", node="a"}', values: '100'}
      - {series: 'hpc_host_memory_buffers_bytes{cluster="c", node="a"}', values: '50'}
      - {series: 'hpc_host_memory_cached_bytes{cluster="c", node="a"}', values: '400'}
      - {series: 'hpc_host_memory_shared_bytes{cluster="c", node="a"}', values: '30'}
      - {series: 'hpc_host_filesystem_bytes{cluster="c", node="a", mountpoint="/"}', values: '100'}
      - {series: 'hpc_host_filesystem_available_bytes{cluster="c", node="a", mountpoint="/"}', values: '25'}
      - {series: 'hpc_host_filesystem_bytes{cluster="c", node="a", mountpoint="/tmp"}', values: '900'}
      - {series: 'hpc_host_filesystem_available_bytes{cluster="c", node="a", mountpoint="/tmp"}', values: '900'}
      - {series: 'hpc_host_filesystem_bytes{job="batchsight", cluster="c", node="a"}', values: '1001'}
    promql_expr_test:
      - expr: '{__name__=~"hpc:host_(memory_used|filesystem).*"}'
        eval_time: 0m
        exp_samples:
          - {labels: 'hpc:host_memory_used_bytes{cluster="c", node="a"}', value: 480}
          - {labels: 'hpc:host_filesystem_bytes{cluster="c", node="a"}', value: 1000}
          - {labels: 'hpc:host_filesystem_available_bytes{cluster="c", node="a"}', value: 925}
          - {labels: 'hpc:host_filesystem_fullest_ratio{cluster="c", node="a"}', value: 0.75}

  - name: GPUs come from the node role, else dcgm-exporter
    interval: 1m
    input_series:
      - {series: 'hpc_gpu_utilization_ratio{cluster="c", node="a", gpu="0"}', values: '0.25'}
      - {series: 'DCGM_FI_DEV_GPU_UTIL{cluster="c", node="a", gpu="0", UUID="GPU-1"}', values: '99'}
      - {series: 'hpc_gpu_memory_used_bytes{cluster="c", node="a", gpu="1", mig="0"}', values: '10'}
      - {series: 'hpc_gpu_memory_used_bytes{cluster="c", node="a", gpu="1", mig="1"}', values: '20'}
      - {series: 'DCGM_FI_DEV_GPU_UTIL{cluster="c", node="b", gpu="0", UUID="GPU-2"}', values: '50'}
      - {series: 'DCGM_FI_DEV_FB_USED{cluster="c", node="b", gpu="0", UUID="GPU-2"}', values: '1'}
      - {series: 'DCGM_FI_DEV_FB_FREE{cluster="c", node="b", gpu="0", UUID="GPU-2"}', values: '3'}
      - {series: 'DCGM_FI_DEV_POWER_USAGE{cluster="c", node="b", gpu="0", UUID="GPU-2"}', values: '300'}
      - {series: 'DCGM_FI_DEV_GPU_TEMP{cluster="c", node="b", gpu="0", UUID="GPU-2"}', values: '61'}
    promql_expr_test:
      - expr: '{__name__=~"hpc:gpu_.*"}'
        eval_time: 0m
        exp_samples:
          - {labels: 'hpc:gpu_utilization_ratio{cluster="c", node="a", gpu="0"}', value: 0.25}
          - {labels: 'hpc:gpu_memory_used_bytes{cluster="c", node="a", gpu="1"}', value: 30}
          - {labels: 'hpc:gpu_utilization_ratio{cluster="c", node="b", gpu="0"}', value: 0.5}
          - {labels: 'hpc:gpu_memory_used_bytes{cluster="c", node="b", gpu="0"}', value: 1048576}
          - {labels: 'hpc:gpu_memory_bytes{cluster="c", node="b", gpu="0"}', value: 4194304}
          - {labels: 'hpc:gpu_power_watts{cluster="c", node="b", gpu="0"}', value: 300}
          - {labels: 'hpc:gpu_temperature_celsius{cluster="c", node="b", gpu="0"}', value: 61}

  - name: a raw id becomes the array task's, in its own cluster only
    interval: 1m
    input_series:
      - {series: 'hpc_job_alias_info{instance="head1", cluster="c", job_id="12_4", raw_id="15"}', values: 1x3}
      - {series: 'hpc_job_alias_info{instance="head2", cluster="c", job_id="12_4", raw_id="15"}', values: 1x3}
      - {series: 'hpc_job_node_processes{cluster="c", node="a", job_id="15"}', values: 3x3}
      - {series: 'hpc_job_node_processes{cluster="c", node="a", job_id="20"}', values: 0x3}
      - {series: 'hpc_job_node_processes{cluster="d", node="a", job_id="15"}', values: 5x3}
      - {series: 'hpc_job_node_cpu_used_seconds_total{cluster="c", node="a", job_id="15"}', values: 1000+120x3}
      - {series: 'hpc_job_node_cpu_used_seconds_total{cluster="c", node="a", job_id="20"}', values: 1000+30x3}
      - {series: 'hpc_job_node_cpu_used_seconds_total{cluster="d", node="a", job_id="15"}', values: 1000x3}
      - {series: 'hpc_gpu_job_info{cluster="c", node="a", gpu="0", job_id="15"}', values: 1x3}
      - {series: 'hpc_gpu_job_info{cluster="c", node="a", gpu="1", job_id="15"}', values: 1x3}
      - {series: 'hpc_gpu_job_info{cluster="c", node="a", gpu="2", mig="0", job_id="20"}', values: 1x3}
      - {series: 'hpc_gpu_utilization_ratio{cluster="c", node="a", gpu="0"}', values: 1x3}
      - {series: 'hpc_gpu_utilization_ratio{cluster="c", node="a", gpu="1"}', values: 0x3}
      - {series: 'hpc_gpu_memory_used_bytes{cluster="c", node="a", gpu="0"}', values: 70x3}
      - {series: 'hpc_gpu_memory_used_bytes{cluster="c", node="a", gpu="1"}', values: 0x3}
      - {series: 'hpc_gpu_memory_used_bytes{cluster="c", node="a", gpu="2", mig="0"}', values: 10x3}
      - {series: 'hpc_gpu_memory_used_bytes{cluster="c", node="a", gpu="2", mig="1"}', values: 20x3}
    promql_expr_test:
      - expr: '{__name__=~"hpc:job_node_(cpus_used|gpus|gpu_util.*|gpu_memory.*)"}'
        eval_time: 3m
        exp_samples:
          - {labels: 'hpc:job_node_cpus_used{cluster="c", node="a", job_id="12_4"}', value: 2}
          - {labels: 'hpc:job_node_cpus_used{cluster="c", node="a", job_id="20"}', value: 0.5}
          - {labels: 'hpc:job_node_cpus_used{cluster="d", node="a", job_id="15"}', value: 0}
          - {labels: 'hpc:job_node_gpus{cluster="c", node="a", job_id="12_4"}', value: 2}
          - {labels: 'hpc:job_node_gpus{cluster="c", node="a", job_id="20"}', value: 1}
          - {labels: 'hpc:job_node_gpu_utilization_ratio{cluster="c", node="a", job_id="12_4"}', value: 0.5}
          - {labels: 'hpc:job_node_gpu_memory_used_bytes{cluster="c", node="a", job_id="12_4"}', value: 70}
          - {labels: 'hpc:job_node_gpu_memory_used_bytes{cluster="c", node="a", job_id="20"}', value: 10}
