// The objects that the mock's chip makes by itself.
static struct object *the_switch;
static bool terse; // it answers no more than SONiC's virtual library does

static struct object *labelled(int type, const char *format, ...) {
  struct object *o = make(type);
  va_list args;
  va_start(args, format);
  vsnprintf(o->label, sizeof o->label, format, args);
  va_end(args);
  return o;
}

// furnish gives a port its parts. Queues are listed backwards, multicast first,
// and groups backwards, so that a position says nothing.
static void furnish(struct object *port) {
  enum { QUEUES = 10, GROUPS = 8 };
  sai_s32_list_t lanes = value_of(port, SAI_PORT_ATTR_HW_LANE_LIST)->s32list;
  sai_object_id_t queues[2 * QUEUES], nodes[QUEUES + 1], groups[GROUPS];
  int first = object_count;
  snprintf(port->label, sizeof port->label, "port%d-%d", lanes.list[0], lanes.list[lanes.count - 1]);
  for (int i = 0; i < QUEUES; i++) {
    sai_object_id_t *pair = &queues[2 * (QUEUES - 1 - i)];
    for (int unicast = 0; unicast < 2; unicast++) {
      struct object *q = labelled(SAI_OBJECT_TYPE_QUEUE, "%s/%s%d", port->label, unicast ? "queue" : "multicast", i);
      put(q, SAI_QUEUE_ATTR_TYPE, unicast ? SAI_QUEUE_TYPE_UNICAST : SAI_QUEUE_TYPE_MULTICAST);
      put(q, SAI_QUEUE_ATTR_INDEX, i);
      pair[unicast] = q->id;
    }
    struct object *node = labelled(SAI_OBJECT_TYPE_SCHEDULER_GROUP, "%s/node%d", port->label, i);
    put_list(node, SAI_SCHEDULER_GROUP_ATTR_CHILD_LIST, 2, pair);
    nodes[1 + i] = node->id;
  }
  struct object *root = labelled(SAI_OBJECT_TYPE_SCHEDULER_GROUP, "%s/root", port->label);
  put_list(root, SAI_SCHEDULER_GROUP_ATTR_CHILD_LIST, QUEUES, nodes + 1);
  nodes[0] = root->id;
  for (int i = 0; i < GROUPS; i++) {
    struct object *g = labelled(SAI_OBJECT_TYPE_INGRESS_PRIORITY_GROUP, "%s/group%d", port->label, i);
    put(g, SAI_INGRESS_PRIORITY_GROUP_ATTR_INDEX, i);
    groups[GROUPS - 1 - i] = g->id;
  }
  for (int i = first; i < object_count; i++) objects[i]->owner = port->id;
  put_list(port, SAI_PORT_ATTR_QOS_QUEUE_LIST, 2 * QUEUES, queues);
  put_list(port, SAI_PORT_ATTR_QOS_SCHEDULER_GROUP_LIST, QUEUES + 1, nodes);
  put_list(port, SAI_PORT_ATTR_INGRESS_PRIORITY_GROUP_LIST, GROUPS, groups);
  put(port, SAI_PORT_ATTR_OPER_STATUS, SAI_PORT_OPER_STATUS_DOWN);

  struct object *serdes = labelled(SAI_OBJECT_TYPE_PORT_SERDES, "serdes");
  put(serdes, SAI_PORT_SERDES_ATTR_PORT_ID, port->id);
  put(port, SAI_PORT_ATTR_PORT_SERDES_ID, serdes->id);
  if (terse) return;
  put(port, SAI_PORT_ATTR_TYPE, SAI_PORT_TYPE_LOGICAL);
  if (!port->has[place(rule_of(port->type, SAI_PORT_ATTR_FEC_MODE))]) put(port, SAI_PORT_ATTR_FEC_MODE, SAI_PORT_FEC_MODE_RS);
  put(port, SAI_PORT_ATTR_QOS_MAXIMUM_HEADROOM_SIZE, 4000000);
  put_list(port, SAI_PORT_ATTR_SUPPORTED_SPEED, 2, (uint32_t[]){10000 * lanes.count, 25000 * lanes.count});
  put_list(port, SAI_PORT_ATTR_SUPPORTED_BREAKOUT_MODE_TYPE, 3,
           (int32_t[]){SAI_PORT_BREAKOUT_MODE_TYPE_1_LANE, SAI_PORT_BREAKOUT_MODE_TYPE_2_LANE, SAI_PORT_BREAKOUT_MODE_TYPE_4_LANE});
}

static void boot(struct object *s, int ports) {
  the_switch = s;
  strcpy(s->label, "switch");
  if (!s->has[place(rule_of(s->type, SAI_SWITCH_ATTR_SRC_MAC_ADDRESS))]) put(s, SAI_SWITCH_ATTR_SRC_MAC_ADDRESS, 0x010000000002);
  struct object *vlan = labelled(SAI_OBJECT_TYPE_VLAN, "vlan1"), *cpu = labelled(SAI_OBJECT_TYPE_PORT, "cpu");
  put(vlan, SAI_VLAN_ATTR_VLAN_ID, 1);
  vlan->uses = cpu->uses = 1; // for good
  put(s, SAI_SWITCH_ATTR_DEFAULT_VLAN_ID, vlan->id);
  put(s, SAI_SWITCH_ATTR_CPU_PORT, cpu->id);
  put(s, SAI_SWITCH_ATTR_DEFAULT_VIRTUAL_ROUTER_ID, labelled(SAI_OBJECT_TYPE_VIRTUAL_ROUTER, "router")->id);
  put(s, SAI_SWITCH_ATTR_DEFAULT_1Q_BRIDGE_ID, labelled(SAI_OBJECT_TYPE_BRIDGE, "bridge")->id);
  put(s, SAI_SWITCH_ATTR_DEFAULT_TRAP_GROUP, labelled(SAI_OBJECT_TYPE_HOSTIF_TRAP_GROUP, "traps")->id);
  put(labelled(SAI_OBJECT_TYPE_BRIDGE_PORT, "routerport"), SAI_BRIDGE_PORT_ATTR_TYPE, SAI_BRIDGE_PORT_TYPE_1Q_ROUTER);
  for (uint32_t i = ports; i-- > 0;) {
    struct object *port = make(SAI_OBJECT_TYPE_PORT), *bridged = make(SAI_OBJECT_TYPE_BRIDGE_PORT), *member = make(SAI_OBJECT_TYPE_VLAN_MEMBER);
    put_list(port, SAI_PORT_ATTR_HW_LANE_LIST, 4, (uint32_t[]){4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3});
    put(port, SAI_PORT_ATTR_SPEED, 40000);
    put(port, SAI_PORT_ATTR_ADMIN_STATE, true);
    furnish(port);
    put(bridged, SAI_BRIDGE_PORT_ATTR_TYPE, SAI_BRIDGE_PORT_TYPE_PORT);
    put(bridged, SAI_BRIDGE_PORT_ATTR_PORT_ID, port->id);
    put(member, SAI_VLAN_MEMBER_ATTR_VLAN_ID, vlan->id);
    put(member, SAI_VLAN_MEMBER_ATTR_BRIDGE_PORT_ID, bridged->id);
  }
  put(s, SAI_SWITCH_ATTR_NUMBER_OF_ECMP_GROUPS, 16);
  put(s, SAI_SWITCH_ATTR_AVAILABLE_IPV4_ROUTE_ENTRY, 100);
  put(s, SAI_SWITCH_ATTR_AVAILABLE_IPV6_ROUTE_ENTRY, 50);
  put(s, SAI_SWITCH_ATTR_AVAILABLE_IPV4_NEIGHBOR_ENTRY, 40);
  put(s, SAI_SWITCH_ATTR_AVAILABLE_FDB_ENTRY, 80);
  if (terse) return;
  put(s, SAI_SWITCH_ATTR_TOTAL_BUFFER_SIZE, 32768);
  put(s, SAI_SWITCH_ATTR_SHARED_BUFFER_CELL_SIZE, 208);
  put(s, SAI_SWITCH_ATTR_INGRESS_BUFFER_POOL_NUM, 4);
  put(s, SAI_SWITCH_ATTR_EGRESS_BUFFER_POOL_NUM, 4);
  put(s, SAI_SWITCH_ATTR_FDB_TABLE_SIZE, 128);
  put(s, SAI_SWITCH_ATTR_L3_NEIGHBOR_TABLE_SIZE, 64);
  put(s, SAI_SWITCH_ATTR_L3_ROUTE_TABLE_SIZE, 256);
  put(s, SAI_SWITCH_ATTR_ECMP_MEMBERS, 4);
}

// refresh works out the lists that change.
static void refresh(struct object *o, uint32_t id) {
  static sai_object_id_t ids[MAX_OBJECTS];
  int n = 0;
  if (o == the_switch && id == SAI_SWITCH_ATTR_PORT_LIST) {
    EACH(p, SAI_OBJECT_TYPE_PORT) if (strcmp(p->label, "cpu")) ids[n++] = p->id;
  } else if (o->type == SAI_OBJECT_TYPE_BRIDGE && id == SAI_BRIDGE_ATTR_PORT_LIST) {
    EACH(p, SAI_OBJECT_TYPE_BRIDGE_PORT) ids[n++] = p->id;
  } else if (o->type == SAI_OBJECT_TYPE_VLAN && id == SAI_VLAN_ATTR_MEMBER_LIST) {
    EACH(m, SAI_OBJECT_TYPE_VLAN_MEMBER) if (number(m, SAI_VLAN_MEMBER_ATTR_VLAN_ID) == o->id) ids[n++] = m->id;
  } else {
    return;
  }
  put_list(o, id, n, ids);
}
