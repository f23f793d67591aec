"""Tiny inputs of the traces that are published as separate tables, with answers that can be worked out on paper."""

from support.supercloud import lines

POD_COLUMNS = (
    "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time"
)
OPENB = {
    "openb_pod_list_default.csv": lines(
        POD_COLUMNS,
        "shared,4000,2048,1,500,,LS,Running,12895200,12902960,12895260",
        "gone,4000,2048,2,1000,V100M32|G2|V100M32,BE,Running,12890000,12890100,12890000",
        "done,4000,2048,0,0,,BE,Succeeded,0,10,0",
        "waiting,4000,2048,1,1000,,LS,Pending,12900000,12902960,",
    ),
    "openb_node_list_all_node.csv": lines("sn,cpu_milli,memory_mib,gpu,model", "a,1,1,0,", "b,1,1,8,G2", "b,1,1,8,G2"),
}
DLRM = {
    "disaggregated_DLRM_trace.csv": lines(
        "instance_sn,role,app_name,cpu_request,gpu_request,memory_request,creation_time,scheduled_time,deletion_time",
        "always,HN,app_0,12,1,120.0,,,",
        "early,HN,app_0,12,1,120.0,,,4030.9999999999995",
        "late,CN,app_1,48,0,240.0,2677000.0,2677041.0000000005,",
        "inside,HN,app_1,12,1,120.0,100.0,160.0,160.0",
    )
}
ZERO = 1_662_858_720
# Minute 0 has two samples, so it is not idle. 600 s is not yet a gap, and 601 s is one.
DUTY = {0: 0, 57: 10, 114: 0, 714: 0, 1315: 30, 82080: 0}
GENAI = {
    "pod_gpu_duty_cycle_anon.csv": lines(
        "value,timestamp_anon,container_ip", *(f"{value},{ZERO + second}.0,pod" for second, value in DUTY.items())
    ),
    "pod_gpu_memory_used_bytes_anon.csv": lines(
        "timestamp_anon,value,container_ip",
        f"{ZERO},{2**30}.0,pod",
        f"{ZERO + 3000},{3 * 2**30}.0,pod",
        f"{ZERO},1.0,only-memory",
    ),
}
ACME = {
    "trace_seren.csv": lines(
        "job_id,user,node_num,gpu_num,cpu_num,type,state,submit_time,start_time,end_time,duration,queue,gpu_time",
        "1,u1,1,8.0,128,SFT,PREEMPTED,2023-03-01 07:30:00+08:00,2023-03-01 08:00:00+08:00,2023-03-01 08:10:00+08:00,,,",
        "2,u1,1,0,1,CPU,,2023-03-01 07:45:00+08:00,2023-03-01 08:00:00+08:00,2023-03-01 08:00:00+08:00,0,900,",
        "3,u2,1,1,1,Eval,FAILED,2023-03-01 12:00:00+08:00,2023-03-01 12:00:00+08:00,2023-03-01 12:00:10+08:00,,,",
        "4,u2,1,1,1,Eval,FAILED,2023-04-01 12:00:00+08:00,2023-04-01 12:00:00+08:00,2023-04-01 12:00:10+08:00,,,",
    ),
    "trace_kalos.csv": lines(
        "job_id,user,node_num,gpu_num,cpu_num,type,state,submit_time,start_time,end_time,fail_time,duration",
        "dlca,u3,1,2,8,Other,FAILED,2023-05-17 11:00:00+00:00,2023-05-17 11:01:00+00:00,2023-05-17 11:02:00+00:00,,120",
        "dlcb,u3,1,2,8,Other,RUNNING,2023-05-17 11:00:00+00:00,2023-05-17 11:01:00+00:00,,,",
    ),
}
PAI = {
    "pai_job_table.csv": lines(
        "j1,i1,ann,Terminated,3000.0,9000.0", "j2,i2,bob,Running,7300.0,", "j3,i3,bob,Waiting,,"
    ),
    "pai_task_table.csv": lines(
        "j1,worker,2.0,Terminated,3000.0,9000.0,600.0,29.0,50.0,T4",
        "j1,ps,1.0,Terminated,3000.0,9000.0,600.0,29.0,,",
        "j2,worker,1.0,Running,7300.0,,600.0,29.0,200.0,V100",
    ),
    "pai_instance_table.csv": lines(
        "j1,worker,a,w1,i1,Terminated,3600.0,4200.0,m1",
        "j1,worker,b,w1,i1,Terminated,4200.0,4800.0,m1",  # the same container, in turn
        "j1,worker,c,w2,i1,Terminated,3600.0,7200.0,m2",
        "j1,worker,d,w3,i1,Interrupted,0.0,9000.0,m2",
        "j1,ps,e,w4,i1,Terminated,3500.0,7300.0,m1",
        "j2,worker,f,w5,i2,Running,7400.0,,m1",
        "unlisted,worker,g,w6,i9,Terminated,3600.0,7200.0,m1",
    ),
    "pai_sensor_table.csv": lines(
        "j1,worker,w1,i1,m1,/dev/nvidia0,1.0,0.0,1,1,1,1,1,1,1,1",
        "j1,worker,w2,i1,m2,/dev/nvidia0,1.0,40.0,1,1,1,1,1,1,1,1",
    ),
    "pai_group_tag_table.csv": lines("i1,ann,,g1,bert"),
    "pai_machine_spec.csv": lines("m1,T4,96,512,2", "m2,T4,96,512,2", "m3,CPU,96,512,0"),
}
INPUTS = {"openb": OPENB, "dlrm": DLRM, "genai": GENAI, "acme": ACME, "pai": PAI}
