// Frames, learning and notifications. Callbacks come from a thread of the
// mock's own, and what they are given is spoilt as soon as they return.
struct call { void *function; uint64_t args[5]; int times; };

static void *make_call(void *argument) {
  struct call *c = argument;
  for (int i = 0; i < c->times; i++)
    ((void (*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t))c->function)(c->args[0], c->args[1], c->args[2], c->args[3], c->args[4]);
  return NULL;
}

static bool call_back(uint32_t which, struct call c) {
  pthread_t thread;
  c.function = (void *)number(the_switch, which);
  return c.function && !pthread_create(&thread, NULL, make_call, &c) && !pthread_join(thread, NULL);
}

static bool tell_link(const char *label, bool up, int times) {
  struct object *port = named(label);
  if (!port) return false;
  sai_port_oper_status_notification_t event = {port->id, up ? SAI_PORT_OPER_STATUS_UP : SAI_PORT_OPER_STATUS_DOWN};
  put(port, SAI_PORT_ATTR_OPER_STATUS, event.port_state);
  return call_back(SAI_SWITCH_ATTR_PORT_STATE_CHANGE_NOTIFY, (struct call){NULL, {1, (uint64_t)&event}, times});
}

static bool tell_fdb(int type, sai_fdb_entry_t key, sai_object_id_t bridge_port) {
  sai_attribute_t attrs[] = {{SAI_FDB_ENTRY_ATTR_TYPE, {.s32 = SAI_FDB_ENTRY_TYPE_DYNAMIC}}, {SAI_FDB_ENTRY_ATTR_BRIDGE_PORT_ID, {.oid = bridge_port}}};
  sai_fdb_event_notification_data_t event = {type, key, 2, attrs};
  return call_back(SAI_SWITCH_ATTR_FDB_EVENT_NOTIFY, (struct call){NULL, {1, (uint64_t)&event}, 1});
}

static void unlearn(struct object *entry) { use(entry->owner, -1), destroy(entry); }

// learn has an address learned on a port or moved to it, or with no port, age.
static bool learn(const char *label, int vlan, const uint8_t *mac) {
  sai_fdb_entry_t key = {.switch_id = the_switch->id};
  sai_object_id_t bridge_port = 0;
  memcpy(key.mac_address, mac, 6);
  EACH(v, SAI_OBJECT_TYPE_VLAN) if ((int)number(v, SAI_VLAN_ATTR_VLAN_ID) == vlan) key.bv_id = v->id;
  EACH(p, SAI_OBJECT_TYPE_BRIDGE_PORT) if (*label && find(number(p, SAI_BRIDGE_PORT_ATTR_PORT_ID)) == named(label)) bridge_port = p->id;
  struct object *old = target(SAI_OBJECT_TYPE_FDB_ENTRY, (uint64_t)&key);
  if (old) unlearn(old);
  if (!*label) return old && tell_fdb(SAI_FDB_EVENT_AGED, key, 0);
  sai_attribute_t attrs[] = {{SAI_FDB_ENTRY_ATTR_TYPE, {.s32 = SAI_FDB_ENTRY_TYPE_DYNAMIC}}, {SAI_FDB_ENTRY_ATTR_BRIDGE_PORT_ID, {.oid = bridge_port}}};
  return bridge_port && !create(SAI_OBJECT_TYPE_FDB_ENTRY, &key, 2, attrs) && tell_fdb(old ? SAI_FDB_EVENT_MOVE : SAI_FDB_EVENT_LEARNED, key, bridge_port);
}

// flush tells of all that it removes in one event, with no address.
static sai_status_t flush(uint32_t n, const sai_attribute_t *attrs) {
  sai_status_t status = injected();
  sai_object_id_t port = 0, vlan = 0;
  for (uint32_t i = 0; i < n; i++) {
    struct object *o = find(attrs[i].value.oid);
    if (o && attrs[i].id == SAI_FDB_FLUSH_ATTR_BRIDGE_PORT_ID && o->type == SAI_OBJECT_TYPE_BRIDGE_PORT) port = o->id;
    else if (o && attrs[i].id == SAI_FDB_FLUSH_ATTR_BV_ID && o->type == SAI_OBJECT_TYPE_VLAN) vlan = o->id;
    else status = SAI_STATUS_INVALID_PARAMETER;
  }
  if (status) return status;
  EACH(e, SAI_OBJECT_TYPE_FDB_ENTRY)
    if (!number(e, SAI_FDB_ENTRY_ATTR_TYPE) && (!vlan || e->owner == vlan) && (!port || number(e, SAI_FDB_ENTRY_ATTR_BRIDGE_PORT_ID) == port)) unlearn(e);
  tell_fdb(SAI_FDB_EVENT_FLUSHED, (sai_fdb_entry_t){.switch_id = the_switch->id, .bv_id = vlan}, port);
  return 0;
}

static bool trap(const char *label, uint32_t type, const uint8_t *data, size_t size) {
  uint8_t frame[size];
  EACH(t, SAI_OBJECT_TYPE_HOSTIF_TRAP) if (number(t, SAI_HOSTIF_TRAP_ATTR_TRAP_TYPE) == type && named(label)) {
    sai_attribute_t attrs[] = {{SAI_HOSTIF_PACKET_ATTR_INGRESS_PORT, {.oid = named(label)->id}}, {SAI_HOSTIF_PACKET_ATTR_HOSTIF_TRAP_ID, {.oid = t->id}}};
    memcpy(frame, data, size);
    bool told = call_back(SAI_SWITCH_ATTR_PACKET_EVENT_NOTIFY, (struct call){NULL, {the_switch->id, size, (uint64_t)frame, 2, (uint64_t)attrs}, 1});
    explicit_bzero(frame, size);
    return told;
  }
  return false;
}

static sai_status_t transmit(sai_object_id_t via, size_t size, const uint8_t *frame, uint32_t n, const sai_attribute_t *attrs) {
  struct object *port = NULL;
  bool bypass = false;
  for (uint32_t i = 0; i < n; i++) {
    if (attrs[i].id == SAI_HOSTIF_PACKET_ATTR_EGRESS_PORT_OR_LAG) port = target(SAI_OBJECT_TYPE_PORT, attrs[i].value.oid);
    bypass |= attrs[i].id == SAI_HOSTIF_PACKET_ATTR_HOSTIF_TX_TYPE && attrs[i].value.s32 == SAI_HOSTIF_TX_TYPE_PIPELINE_BYPASS;
  }
  if (via != the_switch->id || !port || !bypass) return SAI_STATUS_INVALID_PARAMETER;
  fprintf(trace, "send %s ", port->label);
  for (size_t i = 0; i < size; i++) fprintf(trace, "%02x", frame[i]);
  return fputc('\n', trace), 0;
}

static sai_status_t flush_fdb_entries(sai_object_id_t s, uint32_t n, const sai_attribute_t *attrs) { return CALL(flush(n, attrs)); }

static sai_status_t send_hostif_packet(sai_object_id_t via, size_t size, const void *frame, uint32_t n, const sai_attribute_t *attrs) {
  return CALL(transmit(via, size, frame, n, attrs));
}

static bool ask_for_shutdown(void) { return call_back(SAI_SWITCH_ATTR_SWITCH_SHUTDOWN_REQUEST_NOTIFY, (struct call){NULL, {the_switch->id}, 1}); }

bool mock_link(const char *port, bool up, int times) { return LOCKED(tell_link(port, up, times)); }
bool mock_learn(const char *port, int vlan, const uint8_t *mac) { return LOCKED(learn(port, vlan, mac)); }
bool mock_trap(const char *port, uint32_t type, const uint8_t *frame, size_t size) { return LOCKED(trap(port, type, frame, size)); }
bool mock_shutdown(void) { return LOCKED(ask_for_shutdown()); }
