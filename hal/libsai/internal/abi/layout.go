package abi

import "fmt"

func sizeOf(c string, size int) int { return fact("sizeof("+c+")", size, 0) }

// field returns the offset of a struct's member, and notes its size too.
func field(c, member string, offset, size int) int {
	sizeOf(fmt.Sprintf("((%s *)0)->%s", c, member), size)
	return fact(fmt.Sprintf("offsetof(%s, %s)", c, member), offset, 0)
}

// member returns the size of a member of the value union.
func member(name string, size int) int {
	field("sai_attribute_value_t", name, 0, size)
	return size
}

// list returns the size of an element of one of the union's lists. All lists have one layout.
func list(name string, element int) int {
	field("sai_attribute_value_t", name+".count", ListCount, 4)
	field("sai_attribute_value_t", name+".list", ListPointer, PointerSize)
	return sizeOf("((sai_attribute_value_t *)0)->"+name+".list[0]", element)
}

var sizes = [...]int{
	Bool: member("booldata", 1), U8: member("u8", 1), I8: member("s8", 1), U16: member("u16", 2), U32: member("u32", 4),
	Enum: member("s32", 4), U64: member("u64", 8), OID: member("oid", 8), Pointer: member("ptr", 8),
	MAC: member("mac", 6), IP: member("ipaddr", 20), Text: member("chardata", 32),
	OIDList: list("objlist", 8), U32List: list("u32list", 4), EnumList: list("s32list", 4), MapList: list("qosmap", 32),
}

// The sizes of structs and the offsets of their members. Numbers are little-endian, and addresses in network order.
var (
	PointerSize = sizeOf("void *", 8)
	StatSize    = sizeOf("sai_stat_id_t", 4)
	_           = sizeOf("sai_status_t", 4)
	_           = sizeOf("sai_api_version_t", 8)
	_           = sizeOf("sai_size_t", 8)

	ServicesSize    = sizeOf("sai_service_method_table_t", 16)
	ServicesGet     = field("sai_service_method_table_t", "profile_get_value", 0, 8)
	ServicesGetNext = field("sai_service_method_table_t", "profile_get_next_value", 8, 8)

	AttrSize  = sizeOf("sai_attribute_t", 48)
	AttrID    = field("sai_attribute_t", "id", 0, 4)
	AttrValue = field("sai_attribute_t", "value", 8, 40)

	ListSize    = sizeOf("sai_s32_list_t", 16)
	ListCount   = field("sai_s32_list_t", "count", 0, 4)
	ListPointer = field("sai_s32_list_t", "list", 8, 8)

	CapabilitySize   = sizeOf("sai_attr_capability_t", 3)
	CapabilityCreate = field("sai_attr_capability_t", "create_implemented", 0, 1)
	CapabilitySet    = field("sai_attr_capability_t", "set_implemented", 1, 1)

	IPFamily  = field("sai_ip_address_t", "addr_family", 0, 4)
	IPAddress = field("sai_ip_address_t", "addr", 4, 16)

	RouteKeySize    = sizeOf("sai_route_entry_t", 56)
	RouteKeySwitch  = field("sai_route_entry_t", "switch_id", 0, 8)
	RouteKeyRouter  = field("sai_route_entry_t", "vr_id", 8, 8)
	RouteKeyFamily  = field("sai_route_entry_t", "destination.addr_family", 16, 4)
	RouteKeyAddress = field("sai_route_entry_t", "destination.addr", 20, 16)
	RouteKeyMask    = field("sai_route_entry_t", "destination.mask", 36, 16)

	NeighbourKeySize      = sizeOf("sai_neighbor_entry_t", 40)
	NeighbourKeySwitch    = field("sai_neighbor_entry_t", "switch_id", 0, 8)
	NeighbourKeyInterface = field("sai_neighbor_entry_t", "rif_id", 8, 8)
	NeighbourKeyAddress   = field("sai_neighbor_entry_t", "ip_address", 16, 20)

	FDBKeySize   = sizeOf("sai_fdb_entry_t", 24)
	FDBKeySwitch = field("sai_fdb_entry_t", "switch_id", 0, 8)
	FDBKeyMAC    = field("sai_fdb_entry_t", "mac_address", 8, 6)
	FDBKeyVLAN   = field("sai_fdb_entry_t", "bv_id", 16, 8)

	MapKey      = field("sai_qos_map_t", "key", 0, 16)
	MapValue    = field("sai_qos_map_t", "value", 16, 16)
	MapClass    = field("sai_qos_map_params_t", "tc", 0, 1)
	MapDSCP     = field("sai_qos_map_params_t", "dscp", 1, 1)
	MapPCP      = field("sai_qos_map_params_t", "dot1p", 2, 1)
	MapPriority = field("sai_qos_map_params_t", "prio", 3, 1)
	MapGroup    = field("sai_qos_map_params_t", "pg", 4, 1)
	MapQueue    = field("sai_qos_map_params_t", "queue_index", 5, 1)
	MapColour   = field("sai_qos_map_params_t", "color", 8, 4)

	PortEventSize  = sizeOf("sai_port_oper_status_notification_t", 16)
	PortEventPort  = field("sai_port_oper_status_notification_t", "port_id", 0, 8)
	PortEventState = field("sai_port_oper_status_notification_t", "port_state", 8, 4)

	FDBEventSize  = sizeOf("sai_fdb_event_notification_data_t", 48)
	FDBEventType  = field("sai_fdb_event_notification_data_t", "event_type", 0, 4)
	FDBEventKey   = field("sai_fdb_event_notification_data_t", "fdb_entry", 8, 24)
	FDBEventCount = field("sai_fdb_event_notification_data_t", "attr_count", 32, 4)
	FDBEventAttrs = field("sai_fdb_event_notification_data_t", "attr", 40, 8)
)
