package asicsim

// MaxPools is how many buffer pools a chip can have.
const MaxPools = 16
