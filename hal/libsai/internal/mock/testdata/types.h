// What the mock needs of SAI's types when the real headers are not at hand.
// numbers.h is written by the test, from package abi.
#include "numbers.h"
#define SLOT(table, method) SLOT_##table##_##method

enum {
  SAI_OBJECT_TYPE_VIRTUAL_ROUTER = 3, SAI_QUEUE_TYPE_MULTICAST = 2, SAI_PORT_OPER_STATUS_DOWN = 2,
  SAI_BRIDGE_PORT_TYPE_1Q_ROUTER = 2, SAI_FDB_ENTRY_TYPE_DYNAMIC = 0, SAI_PORT_SERDES_ATTR_PORT_ID = 0,
};

typedef int32_t sai_status_t, sai_api_t, sai_object_type_t;
typedef uint32_t sai_attr_id_t;
typedef uint64_t sai_object_id_t, sai_api_version_t;
typedef struct { uint32_t count; int32_t *list; } sai_s32_list_t;
typedef struct { int32_t addr_family; uint8_t addr[16]; } sai_ip_address_t;
typedef struct { uint8_t tc, dscp, dot1p, prio, pg, queue_index; int32_t color, others; } sai_qos_map_params_t;
typedef struct { sai_qos_map_params_t key, value; } sai_qos_map_t;
typedef union {
  bool booldata; uint8_t u8; int8_t s8; uint16_t u16; uint32_t u32; int32_t s32; uint64_t u64; sai_object_id_t oid; void *ptr;
  uint8_t mac[6]; char chardata[32]; sai_ip_address_t ipaddr; sai_s32_list_t s32list; uint8_t widest[40];
} sai_attribute_value_t;
typedef struct { sai_attr_id_t id; sai_attribute_value_t value; } sai_attribute_t;
typedef struct { bool create_implemented, set_implemented, get_implemented; } sai_attr_capability_t;
typedef struct {
  sai_object_id_t switch_id, vr_id;
  struct { int32_t addr_family; uint8_t addr[16], mask[16]; } destination;
} sai_route_entry_t;
typedef struct { sai_object_id_t switch_id, rif_id; sai_ip_address_t ip_address; } sai_neighbor_entry_t;
typedef struct { sai_object_id_t switch_id; uint8_t mac_address[6]; sai_object_id_t bv_id; } sai_fdb_entry_t;
typedef struct { sai_object_id_t port_id; int32_t port_state; } sai_port_oper_status_notification_t;
typedef struct { int32_t event_type; sai_fdb_entry_t fdb_entry; uint32_t attr_count; sai_attribute_t *attr; } sai_fdb_event_notification_data_t;
typedef struct {
  const char *(*profile_get_value)(uint32_t, const char *);
  int (*profile_get_next_value)(uint32_t, const char **, const char **);
} sai_service_method_table_t;
