package store

type OSDir = osDir
