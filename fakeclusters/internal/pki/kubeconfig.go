package pki

import (
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// WriteKubeconfig writes a kubeconfig with a context for each config, and current as its default.
func WriteKubeconfig(path, current string, configs map[string]*rest.Config) error {
	kubeconfig := api.NewConfig()
	kubeconfig.CurrentContext = current
	for name, config := range configs {
		kubeconfig.Clusters[name] = &api.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
		kubeconfig.AuthInfos[name] = &api.AuthInfo{
			ClientCertificateData: config.CertData,
			ClientKeyData:         config.KeyData,
			Impersonate:           config.Impersonate.UserName,
			ImpersonateGroups:     config.Impersonate.Groups,
		}
		kubeconfig.Contexts[name] = &api.Context{Cluster: name, AuthInfo: name}
	}
	content, err := clientcmd.Write(*kubeconfig)
	if err != nil {
		return err
	}
	return WritePrivate(path, content)
}
