<!--
Signatures, file name endings and parents of MIME types. The data is that of tika-mimetypes.xml in Apache Tika 3.2.3
and, in the last lines, of custom-mimetypes.xml in Apache NiFi 2.11.0, without their descriptions.
Copyright The Apache Software Foundation; used under the Apache License, Version 2.0.
-->
<mime-info>
<mime-type type="application/andrew-inset"><glob pattern="*.ez"/></mime-type>
<mime-type type="application/applefile"><magic priority="50"><match value="0x00051600" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/applixware"><glob pattern="*.aw"/></mime-type>
<mime-type type="text/iso19139+xml"><root-XML localName="MD_metadata"/><root-XML localName="MD_metadata" namespaceURI="http://www.isotc211.org/2005/gmd"/><glob pattern="*.iso19139"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/atom+xml"><root-XML localName="feed" namespaceURI="http://purl.org/atom/ns#"/><root-XML localName="feed" namespaceURI="http://www.w3.org/2005/Atom"/><glob pattern="*.atom"/></mime-type>
<mime-type type="application/atomcat+xml"><glob pattern="*.atomcat"/></mime-type>
<mime-type type="application/atomsvc+xml"><glob pattern="*.atomsvc"/></mime-type>
<mime-type type="application/x-bat"><alias type="application/bat"/><sub-class-of type="text/plain"/><magic priority="50"><match value="@echo off" type="stringignorecase" offset="0"/><match value="rem " type="stringignorecase" offset="0"/></magic><glob pattern="*.bat"/><glob pattern="*.cmd"/></mime-type>
<mime-type type="application/bizagi-modeler"><sub-class-of type="application/zip"/><glob pattern="*.bpm"/></mime-type>
<mime-type type="application/cbor"><magic priority="60"><match value="0xd9d9f7" type="string" offset="0"/></magic><glob pattern="*.cbor"/></mime-type>
<mime-type type="application/ccxml+xml"><glob pattern="*.ccxml"/></mime-type>
<mime-type type="application/coreldraw"><alias type="application/x-coreldraw"/><alias type="application/x-cdr"/><alias type="application/cdr"/><alias type="image/x-cdr"/><alias type="image/cdr"/><magic priority="60"><match value="RIFF" type="string" offset="0"><match value="CDR" type="string" offset="8"/><match value="cdr" type="string" offset="8"/><match value="DES" type="string" offset="8"/><match value="des" type="string" offset="8"/></match></magic><glob pattern="*.cdr"/></mime-type>
<mime-type type="application/cu-seeme"><glob pattern="*.cu"/></mime-type>
<mime-type type="application/dash+xml"><glob pattern="*.mpd"/><magic><match value="&lt;MPD" type="string" offset="0"/></magic><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/davmount+xml"><glob pattern="*.davmount"/></mime-type>
<mime-type type="application/x-dbf"><magic priority="40"><match value="(?s)^[\\x02\\x03\\x30\\x31\\x32\\x43\\x63\\x83\\x8B\\xCB\\xF5\\xE5\\xFB].[\\x01-\\x0C][\\x01-\\x1F].{4}(?:.[^\\x00]|[\\x41-\\xFF].)(?:[^\\x00\\x01].|.[^\\x00]).{31}(?&lt;=[\\x00][^\\x00]{0,10})[A-Z@+]" type="regex" offset="0"/></magic><glob pattern="*.dbf"/><glob pattern="*.dbase"/><glob pattern="*.dbase3"/></mime-type>
<mime-type type="application/dicom"><magic priority="50"><match value="DICM" type="string" offset="128"/></magic></mime-type>
<mime-type type="application/dita+xml"><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/dita+xml;format=map"><sub-class-of type="application/dita+xml"/><root-XML localName="map"/><root-XML localName="map" namespaceURI="http://docs.oasis-open.org/namespace"/><glob pattern="*.ditamap"/></mime-type>
<mime-type type="application/dita+xml;format=topic"><sub-class-of type="application/dita+xml"/><root-XML localName="topic"/><root-XML localName="topic" namespaceURI="http://docs.oasis-open.org/namespace"/><glob pattern="*.dita"/></mime-type>
<mime-type type="application/dita+xml;format=task"><sub-class-of type="application/dita+xml"/><root-XML localName="task"/><root-XML localName="task" namespaceURI="http://docs.oasis-open.org/namespace"/></mime-type>
<mime-type type="application/dita+xml;format=concept"><sub-class-of type="application/dita+xml;format=topic"/><root-XML localName="concept"/><root-XML localName="concept" namespaceURI="http://docs.oasis-open.org/namespace"/></mime-type>
<mime-type type="application/dita+xml;format=val"><sub-class-of type="application/dita+xml"/><root-XML localName="val"/><root-XML localName="val" namespaceURI="http://docs.oasis-open.org/namespace"/><glob pattern="*.ditaval"/></mime-type>
<mime-type type="application/x-dvd-ifo"><magic priority="70"><match value="DVDVIDEO-VTS" type="string" offset="0"/><match value="DVDVIDEO-VMG" type="string" offset="0"/></magic><glob pattern="*.ifo"/><glob pattern="*.bup"/></mime-type>
<mime-type type="application/x-ebu-stl"><magic priority="70"><match value="STL" type="string" offset="3"><match value=".01" type="string" offset="8"/></match></magic></mime-type>
<mime-type type="application/ecmascript"><glob pattern="*.ecma"/></mime-type>
<mime-type type="application/emma+xml"><glob pattern="*.emma"/></mime-type>
<mime-type type="application/envi.hdr"><glob pattern="*.hdr"/></mime-type>
<mime-type type="application/epub+zip"><magic priority="50"><match value="PK\003\004" type="string" offset="0"><match value="mimetypeapplication/epub+zip" type="string" offset="30"/></match></magic><glob pattern="*.epub"/></mime-type>
<mime-type type="application/fits"><magic priority="50"><match value="SIMPLE  =                    T" type="string" offset="0"/><match value="SIMPLE  =                T" type="string" offset="0"/></magic><glob pattern="*.fits"/><glob pattern="*.fit"/><glob pattern="*.fts"/></mime-type>
<mime-type type="application/font-tdpfr"><glob pattern="*.pfr"/></mime-type>
<mime-type type="application/hyperstudio"><glob pattern="*.stk"/></mime-type>
<mime-type type="application/illustrator"><glob pattern="*.ai"/><sub-class-of type="application/pdf"/></mime-type>
<mime-type type="application/illustrator+ps"><magic priority="60"><match value="[\r\n]%AI5_FileFormat [1-4][\r\n]" type="regex" offset="0:8192"/></magic><sub-class-of type="application/postscript"/></mime-type>
<mime-type type="application/inf"><alias type="application/x-setupscript"/><alias type="application/x-wine-extension-inf"/><sub-class-of type="text/plain"/><magic priority="30"><match value="[version]" type="string" offset="0"/><match value="[strings]" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/java-archive"><sub-class-of type="application/zip"/><glob pattern="*.jar"/></mime-type>
<mime-type type="application/vnd.android.package-archive"><sub-class-of type="application/java-archive"/><glob pattern="*.apk"/></mime-type>
<mime-type type="application/x-tika-java-enterprise-archive"><sub-class-of type="application/java-archive"/><glob pattern="*.ear"/></mime-type>
<mime-type type="application/x-tika-java-web-archive"><sub-class-of type="application/java-archive"/><glob pattern="*.war"/></mime-type>
<mime-type type="application/java-serialized-object"><glob pattern="*.ser"/></mime-type>
<mime-type type="text/javascript"><alias type="application/javascript"/><alias type="application/x-javascript"/><sub-class-of type="text/plain"/><glob pattern="*.js"/><glob pattern="*.mjs"/><magic priority="50"><match value="/* jQuery " type="string" offset="0"/><match value="/*! jQuery " type="string" offset="0"/><match value="/*!" type="string" offset="0"><match value="* jQuery " offset="4:8"/></match><match value="(function(e,undefined){" type="string" offset="0"/><match value="!function(window,undefined){" type="string" offset="0"/><match value="/*  Prototype JavaScript " type="string" offset="0"/><match value="var Prototype={" type="string" offset="0"/><match value="function $w(t){" type="string" offset="0"/><match value="/** @license React" type="string" offset="0"/><match value="/**" type="string" offset="0"><match value="* React " offset="4:8"/></match></magic></mime-type>
<mime-type type="application/json"><sub-class-of type="text/javascript"/><glob pattern="*.json"/></mime-type>
<mime-type type="application/manifest+json"><sub-class-of type="application/json"/><glob pattern="*.webmanifest"/></mime-type>
<mime-type type="application/java-vm"><alias type="application/x-java-vm"/><alias type="application/x-java"/><magic priority="50"><match value="0xcafebabe" type="string" offset="0"/></magic><glob pattern="*.class"/></mime-type>
<mime-type type="application/x-mach-o-universal"><magic priority="60"><match value="0xCAFEBABE" type="string" offset="0"><match value="0x1" type="big32" offset="4"/><match value="0x2" type="big32" offset="4"/><match value="0x3" type="big32" offset="4"/><match value="0x4" type="big32" offset="4"/><match value="0x5" type="big32" offset="4"/><match value="0x6" type="big32" offset="4"/><match value="0x7" type="big32" offset="4"/><match value="0x8" type="big32" offset="4"/><match value="0x9" type="big32" offset="4"/><match value="0xA" type="big32" offset="4"/><match value="0xB" type="big32" offset="4"/><match value="0xC" type="big32" offset="4"/><match value="0xD" type="big32" offset="4"/><match value="0xE" type="big32" offset="4"/><match value="0xF" type="big32" offset="4"/><match value="0x10" type="big32" offset="4"/><match value="0x11" type="big32" offset="4"/><match value="0x12" type="big32" offset="4"/><match value="0x13" type="big32" offset="4"/></match><match value="0xBEBAFECA" type="string" offset="0"><match value="0x1" type="little32" offset="4"/><match value="0x2" type="little32" offset="4"/><match value="0x3" type="little32" offset="4"/><match value="0x4" type="little32" offset="4"/><match value="0x5" type="little32" offset="4"/><match value="0x6" type="little32" offset="4"/><match value="0x7" type="little32" offset="4"/><match value="0x8" type="little32" offset="4"/><match value="0x9" type="little32" offset="4"/><match value="0xA" type="little32" offset="4"/><match value="0xB" type="little32" offset="4"/><match value="0xC" type="little32" offset="4"/><match value="0xD" type="little32" offset="4"/><match value="0xE" type="little32" offset="4"/><match value="0xF" type="little32" offset="4"/><match value="0x10" type="little32" offset="4"/><match value="0x11" type="little32" offset="4"/><match value="0x12" type="little32" offset="4"/><match value="0x13" type="little32" offset="4"/></match><match value="0xCAFEBABF" type="string" offset="0"><match value="0x1" type="big32" offset="4"/><match value="0x2" type="big32" offset="4"/><match value="0x3" type="big32" offset="4"/><match value="0x4" type="big32" offset="4"/><match value="0x5" type="big32" offset="4"/><match value="0x6" type="big32" offset="4"/><match value="0x7" type="big32" offset="4"/><match value="0x8" type="big32" offset="4"/><match value="0x9" type="big32" offset="4"/><match value="0xA" type="big32" offset="4"/><match value="0xB" type="big32" offset="4"/><match value="0xC" type="big32" offset="4"/><match value="0xD" type="big32" offset="4"/><match value="0xE" type="big32" offset="4"/><match value="0xF" type="big32" offset="4"/><match value="0x10" type="big32" offset="4"/><match value="0x11" type="big32" offset="4"/><match value="0x12" type="big32" offset="4"/><match value="0x13" type="big32" offset="4"/></match><match value="0xBFBAFECA" type="string" offset="0"><match value="0x1" type="little32" offset="4"/><match value="0x2" type="little32" offset="4"/><match value="0x3" type="little32" offset="4"/><match value="0x4" type="little32" offset="4"/><match value="0x5" type="little32" offset="4"/><match value="0x6" type="little32" offset="4"/><match value="0x7" type="little32" offset="4"/><match value="0x8" type="little32" offset="4"/><match value="0x9" type="little32" offset="4"/><match value="0xA" type="little32" offset="4"/><match value="0xB" type="little32" offset="4"/><match value="0xC" type="little32" offset="4"/><match value="0xD" type="little32" offset="4"/><match value="0xE" type="little32" offset="4"/><match value="0xF" type="little32" offset="4"/><match value="0x10" type="little32" offset="4"/><match value="0x11" type="little32" offset="4"/><match value="0x12" type="little32" offset="4"/><match value="0x13" type="little32" offset="4"/></match></magic></mime-type>
<mime-type type="application/x-java-jnilib"><glob pattern="*.jnilib"/><sub-class-of type="application/x-mach-o-universal"/></mime-type>
<mime-type type="application/vnd.java.hprof "><magic priority="50"><match value="JAVA PROFILE \\d\\.\\d\\.\\d\\u0000" type="regex" offset="0"/></magic><glob pattern="*.hprof"/></mime-type>
<mime-type type="application/vnd.java.hprof.text"><magic priority="50"><match value="JAVA PROFILE \\d\\.\\d\\.\\d," type="regex" offset="0"/></magic><glob pattern="*.hprof.txt"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/lost+xml"><glob pattern="*.lostxml"/></mime-type>
<mime-type type="application/mac-binhex40"><alias type="application/mac-binhex"/><alias type="application/binhex"/><magic priority="50"><match value="must be converted with BinHex" type="string" offset="11"/></magic><glob pattern="*.hqx"/></mime-type>
<mime-type type="application/mac-compactpro"><glob pattern="*.cpt"/></mime-type>
<mime-type type="application/marc"><glob pattern="*.mrc"/><magic priority="50"><match value="[0-9]{5,5}" type="regex" offset="0"><match value="45" type="string" offset="20"><match value="[acdnp][acdefgijkmoprt][abcdims]" type="regex" offset="5"/><match value="[acdnosx]z" type="regex" offset="5"/><match value="[cdn][uvxy]" type="regex" offset="5"/><match value="[acdn]w" type="regex" offset="5"/><match value="[cdn]q" type="regex" offset="5"/></match></match></magic></mime-type>
<mime-type type="application/mathematica"><glob pattern="*.ma"/><glob pattern="*.nb"/><glob pattern="*.mb"/><magic priority="50"><match value="(**" type="string" offset="0"/><match value="(* " type="string" offset="0"/></magic><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/vnd.wolfram.wl"><glob pattern="*.wl"/><magic priority="50"><match value="#!/usr/bin/env wolframscript" type="string" offset="0"/></magic><sub-class-of type="application/mathematica"/></mime-type>
<mime-type type="application/mathml+xml"><glob pattern="*.mathml"/></mime-type>
<mime-type type="application/mbox"><magic priority="70"><match value="From " type="string" offset="0"><match value="\nFrom: " type="string" offset="32:256"/><match value="\nDate: " type="string" offset="32:256"/><match value="\nSubject: " type="string" offset="32:256"/><match value="\nDelivered-To: " type="string" offset="32:256"/><match value="\nReceived: by " type="string" offset="32:256"/><match value="\nReceived: via " type="string" offset="32:256"/><match value="\nReceived: from " type="string" offset="32:256"/><match value="\nMime-Version: " type="string" offset="32:256"/><match value="\nX-" type="stringignorecase" offset="32:256"><match value="\nFrom: " type="string" offset="32:8192"/><match value="\nDate: " type="string" offset="32:8192"/><match value="\nSubject: " type="string" offset="32:8192"/><match value="\nDelivered-To: " type="string" offset="32:8192"/><match value="\nReceived: by " type="string" offset="32:8192"/><match value="\nReceived: via " type="string" offset="32:8192"/><match value="\nReceived: from " type="string" offset="32:8192"/><match value="\nMime-Version: " type="string" offset="32:8192"/></match></match></magic><glob pattern="*.mbox"/><sub-class-of type="text/x-tika-text-based-message"/></mime-type>
<mime-type type="application/mediaservercontrol+xml"><glob pattern="*.mscml"/></mime-type>
<mime-type type="application/vnd.mif"><glob pattern="*.mif"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/mp4"><glob pattern="*.mp4s"/><sub-class-of type="application/quicktime"/></mime-type>
<mime-type type="application/msword"><alias type="application/vnd.ms-word"/><magic priority="50"><match value="Microsoft\ Word\ 6.0\ Document" type="string" offset="2080"/><match value="Documento\ Microsoft\ Word\ 6" type="string" offset="2080"/><match value="MSWordDoc" type="string" offset="2112"/><match value="0x31be0000" type="big32" offset="0"/><match value="PO^Q`" type="string" offset="0"/><match value="\376\067\0\043" type="string" offset="0"/><match value="\333\245-\0\0\0" type="string" offset="0"/><match value="\224\246\056" type="string" offset="0"/><match value="0xd0cf11e0a1b11ae1" type="string" offset="0:8"><match value="W\x00o\x00r\x00d\x00D\x00o\x00c\x00u\x00m\x00e\x00n\x00t" type="string" offset="1152:4096"/></match></magic><glob pattern="*.doc"/><glob pattern="*.dot"/><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/msword2"><magic priority="50"><match value="0x9ba5" type="string"/><match value="0xdba5" type="string"/></magic></mime-type>
<mime-type type="application/msword5"><magic priority="50"><match value="0xfe37" type="string"/></magic></mime-type>
<mime-type type="application/mxf"><glob pattern="*.mxf"/></mime-type>
<mime-type type="application/octet-stream"><magic priority="50"><match value="#\ This\ is\ a\ shell\ archive" type="string" offset="10"/><match value="\037\036" type="string" offset="0"/><match value="017437" type="host16" offset="0"/><match value="0x1fff" type="host16" offset="0"/><match value="\377\037" type="string" offset="0"/><match value="0145405" type="host16" offset="0"/></magic><glob pattern="*.bin"/><glob pattern="*.dms"/><glob pattern="*.lha"/><glob pattern="*.lrf"/><glob pattern="*.lzh"/><glob pattern="*.so"/><glob pattern="*.dist"/><glob pattern="*.distz"/><glob pattern="*.pkg"/><glob pattern="*.bpk"/><glob pattern="*.dump"/><glob pattern="*.elc"/><glob pattern="*.deploy"/></mime-type>
<mime-type type="application/oda"><glob pattern="*.oda"/></mime-type>
<mime-type type="application/oebps-package+xml"><glob pattern="*.opf"/></mime-type>
<mime-type type="application/ogg"><alias type="application/x-ogg"/><magic priority="50"><match value="OggS" type="string" offset="0"/></magic><glob pattern="*.ogx"/></mime-type>
<mime-type type="application/kate"><sub-class-of type="application/ogg"/></mime-type>
<mime-type type="application/onenote"><alias type="application/msonenote"/><glob pattern="*.onetmp"/></mime-type>
<mime-type type="application/onenote;format=one"><glob pattern="*.one"/><magic priority="50"><match value="0x7B5C52E4" type="little32" offset="0"><match value="0xD88C" type="little16" offset="4"><match value="0x4DA7" type="little16" offset="6"><match value="0xAEB15378D02996D3" offset="8"/></match></match></match></magic><sub-class-of type="application/onenote"/></mime-type>
<mime-type type="application/onenote;format=onetoc2"><glob pattern="*.onetoc"/><glob pattern="*.onetoc2"/><magic priority="50"><match value="0x43FF2FA1" type="little32" offset="0"><match value="0xEFD9" type="little16" offset="4"><match value="0x4C76" type="little16" offset="6"><match value="0x9EE210EA5722765F" offset="8"/></match></match></match></magic><sub-class-of type="application/onenote"/></mime-type>
<mime-type type="application/onenote; format=package"><glob pattern="*.onepkg"/><sub-class-of type="application/vnd.ms-cab-compressed"/></mime-type>
<mime-type type="application/patch-ops-error+xml"><glob pattern="*.xer"/></mime-type>
<mime-type type="application/pdf"><alias type="application/x-pdf"/><magic priority="50"><match value="%PDF-" type="string" offset="0"/><match value="\xef\xbb\xbf%PDF-" type="string" offset="0"/></magic><magic priority="40"><match value="%%" type="string" offset="0:128"><match value="%PDF-1." type="string" offset="1:512"/></match><match value="%%" type="string" offset="0:128"><match value="%PDF-2." type="string" offset="1:512"/></match></magic><magic priority="20"><match value="%PDF-1." type="string" offset="1:512"/><match value="%PDF-2." type="string" offset="1:512"/></magic><glob pattern="*.pdf"/></mime-type>
<mime-type type="application/pgp-encrypted"><alias type="application/pgp"/><magic><match value="\x85" type="string" offset="0"><match value="\x03" type="string" offset="3"/></match></magic><glob pattern="*.pgp"/><glob pattern="*.gpg"/></mime-type>
<mime-type type="application/pgp-signature"><glob pattern="*.asc"/><glob pattern="*.sig"/></mime-type>
<mime-type type="application/pics-rules"><glob pattern="*.prf"/></mime-type>
<mime-type type="application/pkcs10"><glob pattern="*.p10"/></mime-type>
<mime-type type="application/pkcs7-mime"><glob pattern="*.p7m"/><glob pattern="*.p7c"/></mime-type>
<mime-type type="application/pkcs7-signature"><glob pattern="*.p7s"/><magic priority="50"><match value="-----BEGIN PKCS7" type="string" offset="0"/><match value="0x3080" offset="0"><match value="0x06092a864886f70d0107FFa0" type="string" mask="0xFFFFFFFFFFFFFFFFFFFF00FF" offset="2"/></match><match value="0x3081" offset="0"><match value="0x06092a864886f70d0107FFa0" type="string" mask="0xFFFFFFFFFFFFFFFFFFFF00FF" offset="3"/></match><match value="0x3082" offset="0"><match value="0x06092a864886f70d0107FFa0" type="string" mask="0xFFFFFFFFFFFFFFFFFFFF00FF" offset="4"/></match><match value="0x3083" offset="0"><match value="0x06092a864886f70d0107FFa0" type="string" mask="0xFFFFFFFFFFFFFFFFFFFF00FF" offset="5"/></match><match value="0x3084" offset="0"><match value="0x06092a864886f70d0107FFa0" type="string" mask="0xFFFFFFFFFFFFFFFFFFFF00FF" offset="6"/></match></magic></mime-type>
<mime-type type="application/timestamped-data"><glob pattern="*.tsd"/><magic priority="50"><match value="0x3080060B2A864886F7" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/pkix-cert"><glob pattern="*.cer"/></mime-type>
<mime-type type="application/pkix-crl"><glob pattern="*.crl"/></mime-type>
<mime-type type="application/pkix-pkipath"><glob pattern="*.pkipath"/></mime-type>
<mime-type type="application/pkixcmp"><glob pattern="*.pki"/></mime-type>
<mime-type type="application/pls+xml"><glob pattern="*.pls"/></mime-type>
<mime-type type="application/postscript"><magic priority="50"><match value="%!" type="string" offset="0"/><match value="\004%!" type="string" offset="0"/><match value="0xc5d0d3c6" type="string" offset="0"/><match value="%!PS-Adobe-3.0 EPSF-3.0" type="string" offset="0"/></magic><glob pattern="*.ps"/><glob pattern="*.eps"/><glob pattern="*.epsf"/><glob pattern="*.epsi"/></mime-type>
<mime-type type="application/prs.cww"><glob pattern="*.cww"/></mime-type>
<mime-type type="application/vnd.ms-spreadsheetml"><root-XML localName="Workbook" namespaceURI="urn:schemas-microsoft-com:office:spreadsheet"/><root-XML localName="Workbook"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/vnd.ms-wordml"><root-XML localName="wordDocument" namespaceURI="http://schemas.microsoft.com/office/word/2003/wordml"/><root-XML localName="wordDocument"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/vnd.ms-word2006ml"><root-XML localName="package" namespaceURI="http://schemas.microsoft.com/office/2006/xmlPackage"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/rdf+xml"><root-XML localName="RDF"/><root-XML localName="RDF" namespaceURI="http://www.w3.org/1999/02/22-rdf-syntax-ns#"/><sub-class-of type="application/xml"/><glob pattern="*.rdf"/><glob pattern="*.owl"/><glob pattern="^rdf$" isregex="true"/><glob pattern="^owl$" isregex="true"/><glob pattern="*.xmp"/></mime-type>
<mime-type type="application/reginfo+xml"><glob pattern="*.rif"/></mime-type>
<mime-type type="application/relax-ng-compact-syntax"><sub-class-of type="text/plain"/><glob pattern="*.rnc"/></mime-type>
<mime-type type="application/resource-lists+xml"><glob pattern="*.rl"/></mime-type>
<mime-type type="application/resource-lists-diff+xml"><glob pattern="*.rld"/></mime-type>
<mime-type type="application/rls-services+xml"><glob pattern="*.rs"/></mime-type>
<mime-type type="application/rsd+xml"><glob pattern="*.rsd"/></mime-type>
<mime-type type="application/rss+xml"><alias type="text/rss"/><root-XML localName="rss"/><root-XML namespaceURI="http://purl.org/rss/1.0/"/><glob pattern="*.rss"/></mime-type>
<mime-type type="application/rtf"><alias type="text/rtf"/><magic priority="50"><match value="{\\rtf" type="string" offset="0"/></magic><glob pattern="*.rtf"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/sbml+xml"><glob pattern="*.sbml"/></mime-type>
<mime-type type="application/scvp-cv-request"><glob pattern="*.scq"/></mime-type>
<mime-type type="application/scvp-cv-response"><glob pattern="*.scs"/></mime-type>
<mime-type type="application/scvp-vp-request"><glob pattern="*.spq"/></mime-type>
<mime-type type="application/scvp-vp-response"><glob pattern="*.spp"/></mime-type>
<mime-type type="application/sdp"><glob pattern="*.sdp"/></mime-type>
<mime-type type="application/sereal"><glob pattern="*.srl"/></mime-type>
<mime-type type="application/sereal;version=1"><sub-class-of type="application/sereal"/><magic priority="50"><match value="0x6C72733D" type="little32" offset="0"><match value="0x01" mask="0x0F" type="string" offset="4"/></match></magic></mime-type>
<mime-type type="application/sereal;version=2"><sub-class-of type="application/sereal"/><magic priority="50"><match value="0x6C72733D" type="little32" offset="0"><match value="0x02" mask="0x0F" type="string" offset="4"/></match></magic></mime-type>
<mime-type type="application/sereal;version=3"><sub-class-of type="application/sereal"/><magic priority="50"><match value="0x6C72F33D" type="little32" offset="0"><match value="0x03" mask="0x0F" type="string" offset="4"/></match></magic></mime-type>
<mime-type type="application/set-payment-initiation"><glob pattern="*.setpay"/></mime-type>
<mime-type type="application/set-registration-initiation"><glob pattern="*.setreg"/></mime-type>
<mime-type type="application/shf+xml"><glob pattern="*.shf"/></mime-type>
<mime-type type="application/smil+xml"><alias type="application/smil"/><root-XML localName="smil"/><sub-class-of type="application/xml"/><glob pattern="*.smi"/><glob pattern="*.smil"/><glob pattern="*.sml"/></mime-type>
<mime-type type="application/sldworks"><glob pattern="*.sldprt"/><glob pattern="*.sldasm"/><glob pattern="*.slddrw"/><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/sparql-query"><glob pattern="*.rq"/></mime-type>
<mime-type type="application/sparql-results+xml"><glob pattern="*.srx"/></mime-type>
<mime-type type="application/srgs"><glob pattern="*.gram"/></mime-type>
<mime-type type="application/srgs+xml"><glob pattern="*.grxml"/></mime-type>
<mime-type type="application/ssml+xml"><glob pattern="*.ssml"/></mime-type>
<mime-type type="application/vnd.3gpp.pic-bw-large"><glob pattern="*.plb"/></mime-type>
<mime-type type="application/vnd.3gpp.pic-bw-small"><glob pattern="*.psb"/></mime-type>
<mime-type type="application/vnd.3gpp.pic-bw-var"><glob pattern="*.pvb"/></mime-type>
<mime-type type="application/vnd.3gpp2.tcap"><glob pattern="*.tcap"/></mime-type>
<mime-type type="application/vnd.3m.post-it-notes"><glob pattern="*.pwn"/></mime-type>
<mime-type type="application/vnd.accpac.simply.aso"><glob pattern="*.aso"/></mime-type>
<mime-type type="application/vnd.accpac.simply.imp"><glob pattern="*.imp"/></mime-type>
<mime-type type="application/vnd.acucobol"><glob pattern="*.acu"/></mime-type>
<mime-type type="application/vnd.acucorp"><glob pattern="*.atc"/><glob pattern="*.acutc"/></mime-type>
<mime-type type="application/vnd.adobe.air-application-installer-package+zip"><glob pattern="*.air"/></mime-type>
<mime-type type="application/vnd.adobe.aftereffects.project"><glob pattern="*.aep"/></mime-type>
<mime-type type="application/vnd.adobe.aftereffects.template"><glob pattern="*.aet"/></mime-type>
<mime-type type="application/vnd.adobe.xdp+xml"><sub-class-of type="application/xml"/><root-XML localName="xdp" namespaceURI="http://ns.adobe.com/xdp/"/><glob pattern="*.xdp"/></mime-type>
<mime-type type="application/vnd.adobe.xfdf"><sub-class-of type="application/xml"/><root-XML localName="xfdf" namespaceURI="http://ns.adobe.com/xfdf/"/><glob pattern="*.xfdf"/></mime-type>
<mime-type type="application/vnd.airzip.filesecure.azf"><glob pattern="*.azf"/></mime-type>
<mime-type type="application/vnd.airzip.filesecure.azs"><glob pattern="*.azs"/></mime-type>
<mime-type type="application/vnd.amazon.ebook"><glob pattern="*.azw"/></mime-type>
<mime-type type="application/vnd.americandynamics.acc"><glob pattern="*.acc"/></mime-type>
<mime-type type="application/vnd.amiga.ami"><glob pattern="*.ami"/></mime-type>
<mime-type type="application/vnd.anser-web-certificate-issue-initiation"><glob pattern="*.cii"/></mime-type>
<mime-type type="application/vnd.anser-web-funds-transfer-initiation"><glob pattern="*.fti"/></mime-type>
<mime-type type="application/vnd.antix.game-component"><glob pattern="*.atx"/></mime-type>
<mime-type type="application/vnd.apple.installer+xml"><glob pattern="*.mpkg"/></mime-type>
<mime-type type="application/vnd.apple.unknown.13"><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.apple.iwork"><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.apple.keynote"><root-XML localName="presentation" namespaceURI="http://developer.apple.com/namespaces/keynote2"/><sub-class-of type="application/vnd.apple.iwork"/><glob pattern="*.key"/></mime-type>
<mime-type type="application/vnd.apple.mpegurl"><glob pattern="*.m3u8"/><magic><match value="#EXTM3U" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/vnd.apple.pages"><root-XML localName="document" namespaceURI="http://developer.apple.com/namespaces/sl"/><sub-class-of type="application/vnd.apple.iwork"/><glob pattern="*.pages"/></mime-type>
<mime-type type="application/vnd.apple.numbers"><root-XML localName="document" namespaceURI="http://developer.apple.com/namespaces/ls"/><sub-class-of type="application/vnd.apple.iwork"/><glob pattern="*.numbers"/></mime-type>
<mime-type type="application/x-tika-iworks-protected"><sub-class-of type="application/vnd.apple.iwork"/></mime-type>
<mime-type type="application/vnd.arastra.swi"><glob pattern="*.swi"/></mime-type>
<mime-type type="application/vnd.blueice.multipass"><glob pattern="*.mpm"/></mime-type>
<mime-type type="application/vnd.bmi"><glob pattern="*.bmi"/></mime-type>
<mime-type type="application/vnd.businessobjects"><glob pattern="*.rep"/></mime-type>
<mime-type type="application/vnd.chemdraw+xml"><glob pattern="*.cdxml"/></mime-type>
<mime-type type="application/vnd.chipnuts.karaoke-mmd"><glob pattern="*.mmd"/></mime-type>
<mime-type type="application/vnd.cinderella"><glob pattern="*.cdy"/></mime-type>
<mime-type type="application/vnd.claymore"><glob pattern="*.cla"/></mime-type>
<mime-type type="application/vnd.clonk.c4group"><glob pattern="*.c4g"/><glob pattern="*.c4d"/><glob pattern="*.c4f"/><glob pattern="*.c4p"/><glob pattern="*.c4u"/></mime-type>
<mime-type type="application/vnd.commonspace"><glob pattern="*.csp"/></mime-type>
<mime-type type="application/vnd.contact.cmsg"><glob pattern="*.cdbcmsg"/></mime-type>
<mime-type type="application/vnd.cosmocaller"><glob pattern="*.cmc"/></mime-type>
<mime-type type="application/vnd.crick.clicker"><glob pattern="*.clkx"/></mime-type>
<mime-type type="application/vnd.crick.clicker.keyboard"><glob pattern="*.clkk"/></mime-type>
<mime-type type="application/vnd.crick.clicker.palette"><glob pattern="*.clkp"/></mime-type>
<mime-type type="application/vnd.crick.clicker.template"><glob pattern="*.clkt"/></mime-type>
<mime-type type="application/vnd.crick.clicker.wordbank"><glob pattern="*.clkw"/></mime-type>
<mime-type type="application/vnd.criticaltools.wbs+xml"><glob pattern="*.wbs"/></mime-type>
<mime-type type="application/vnd.ctc-posml"><glob pattern="*.pml"/></mime-type>
<mime-type type="application/vnd.cups-ppd"><glob pattern="*.ppd"/></mime-type>
<mime-type type="application/vnd.curl.car"><glob pattern="*.car"/></mime-type>
<mime-type type="application/vnd.curl.pcurl"><glob pattern="*.pcurl"/></mime-type>
<mime-type type="application/x-wacz"><sub-class-of type="application/x-vnd.datapackage+zip"/></mime-type>
<mime-type type="application/x-vnd.datapackage+zip"><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/x-vnd.datapackage+json"><sub-class-of type="application/json"/></mime-type>
<mime-type type="application/x-vnd.datapackage+gz"><sub-class-of type="application/gzip"/></mime-type>
<mime-type type="application/vnd.data-vision.rdz"><glob pattern="*.rdz"/></mime-type>
<mime-type type="application/vnd.denovo.fcselayout-link"><glob pattern="*.fe_launch"/></mime-type>
<mime-type type="application/vnd.digilite.prolights"><magic priority="50"><match value="0x7F0C442B" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/vnd.dna"><glob pattern="*.dna"/></mime-type>
<mime-type type="application/vnd.dolby.mlp"><glob pattern="*.mlp"/></mime-type>
<mime-type type="application/vnd.dpgraph"><glob pattern="*.dpg"/></mime-type>
<mime-type type="application/vnd.dreamfactory"><glob pattern="*.dfac"/></mime-type>
<mime-type type="application/vnd.dynageo"><glob pattern="*.geo"/></mime-type>
<mime-type type="application/vnd.ecowin.chart"><glob pattern="*.mag"/></mime-type>
<mime-type type="application/vnd.enliven"><glob pattern="*.nml"/></mime-type>
<mime-type type="application/vnd.epson.esf"><glob pattern="*.esf"/></mime-type>
<mime-type type="application/vnd.epson.msf"><glob pattern="*.msf"/></mime-type>
<mime-type type="application/vnd.epson.quickanime"><glob pattern="*.qam"/></mime-type>
<mime-type type="application/vnd.epson.salt"><glob pattern="*.slt"/></mime-type>
<mime-type type="application/vnd.epson.ssf"><glob pattern="*.ssf"/></mime-type>
<mime-type type="application/vnd.eszigno3+xml"><glob pattern="*.es3"/><glob pattern="*.et3"/></mime-type>
<mime-type type="application/vnd.etsi.asic-e+zip"><sub-class-of type="application/zip"/><magic priority="60"><match value="PK\003\004" type="string" offset="0"><match value="mimetypeapplication/vnd.etsi.asic-e+zip" type="string" offset="30"/></match></magic><glob pattern="*.asice"/></mime-type>
<mime-type type="application/vnd.etsi.asic-s+zip"><sub-class-of type="application/zip"/><magic priority="60"><match value="PK\003\004" type="string" offset="0"><match value="mimetypeapplication/vnd.etsi.asic-s+zip" type="string" offset="30"/></match></magic><glob pattern="*.asics"/></mime-type>
<mime-type type="application/vnd.ezpix-album"><glob pattern="*.ez2"/></mime-type>
<mime-type type="application/vnd.ezpix-package"><glob pattern="*.ez3"/></mime-type>
<mime-type type="application/vnd.fdf"><magic priority="50"><match value="%FDF-" type="string" offset="0"/></magic><glob pattern="*.fdf"/></mime-type>
<mime-type type="application/vnd.fdsn.mseed"><glob pattern="*.mseed"/></mime-type>
<mime-type type="application/vnd.fdsn.seed"><glob pattern="*.seed"/><glob pattern="*.dataless"/></mime-type>
<mime-type type="application/vnd.flographit"><glob pattern="*.gph"/></mime-type>
<mime-type type="application/vnd.fluxtime.clip"><glob pattern="*.ftc"/></mime-type>
<mime-type type="application/vnd.framemaker"><glob pattern="*.fm"/><glob pattern="*.frame"/><glob pattern="*.maker"/><glob pattern="*.book"/></mime-type>
<mime-type type="application/vnd.frogans.fnc"><glob pattern="*.fnc"/></mime-type>
<mime-type type="application/vnd.frogans.ltf"><glob pattern="*.ltf"/></mime-type>
<mime-type type="application/vnd.fsc.weblaunch"><glob pattern="*.fsc"/></mime-type>
<mime-type type="application/vnd.fujitsu.oasys"><glob pattern="*.oas"/></mime-type>
<mime-type type="application/vnd.fujitsu.oasys2"><glob pattern="*.oa2"/></mime-type>
<mime-type type="application/vnd.fujitsu.oasys3"><glob pattern="*.oa3"/></mime-type>
<mime-type type="application/vnd.fujitsu.oasysgp"><glob pattern="*.fg5"/></mime-type>
<mime-type type="application/vnd.fujitsu.oasysprs"><glob pattern="*.bh2"/></mime-type>
<mime-type type="application/vnd.fujixerox.ddd"><glob pattern="*.ddd"/></mime-type>
<mime-type type="application/vnd.fujixerox.docuworks"><glob pattern="*.xdw"/></mime-type>
<mime-type type="application/vnd.fujixerox.docuworks.binder"><glob pattern="*.xbd"/></mime-type>
<mime-type type="application/vnd.fuzzysheet"><glob pattern="*.fzs"/></mime-type>
<mime-type type="application/vnd.genomatix.tuxedo"><glob pattern="*.txd"/></mime-type>
<mime-type type="application/vnd.geogebra.file"><glob pattern="*.ggb"/></mime-type>
<mime-type type="application/vnd.geogebra.tool"><glob pattern="*.ggt"/></mime-type>
<mime-type type="application/vnd.geometry-explorer"><glob pattern="*.gex"/><glob pattern="*.gre"/></mime-type>
<mime-type type="application/vnd.gmx"><glob pattern="*.gmx"/></mime-type>
<mime-type type="application/vnd.google-earth.kml+xml"><root-XML localName="kml"/><root-XML namespaceURI="http://www.opengis.net/kml/2.2" localName="kml"/><root-XML namespaceURI="http://earth.google.com/kml/2.0" localName="kml"/><root-XML namespaceURI="http://earth.google.com/kml/2.1" localName="kml"/><root-XML namespaceURI="http://earth.google.com/kml/2.2" localName="kml"/><glob pattern="*.kml"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/vnd.google-earth.kmz"><sub-class-of type="application/zip"/><glob pattern="*.kmz"/></mime-type>
<mime-type type="application/vnd.grafeq"><glob pattern="*.gqf"/><glob pattern="*.gqs"/></mime-type>
<mime-type type="application/vnd.groove-account"><glob pattern="*.gac"/></mime-type>
<mime-type type="application/vnd.groove-help"><glob pattern="*.ghf"/></mime-type>
<mime-type type="application/vnd.groove-identity-message"><glob pattern="*.gim"/></mime-type>
<mime-type type="application/vnd.groove-injector"><glob pattern="*.grv"/></mime-type>
<mime-type type="application/vnd.groove-tool-message"><glob pattern="*.gtm"/></mime-type>
<mime-type type="application/vnd.groove-tool-template"><glob pattern="*.tpl"/></mime-type>
<mime-type type="application/vnd.groove-vcard"><glob pattern="*.vcg"/></mime-type>
<mime-type type="application/vnd.handheld-entertainment+xml"><glob pattern="*.zmm"/></mime-type>
<mime-type type="application/vnd.hbci"><glob pattern="*.hbci"/></mime-type>
<mime-type type="application/vnd.hhe.lesson-player"><glob pattern="*.les"/></mime-type>
<mime-type type="application/vnd.hp-hpgl"><glob pattern="*.hpgl"/></mime-type>
<mime-type type="application/vnd.hp-hpid"><glob pattern="*.hpid"/></mime-type>
<mime-type type="application/vnd.hp-hps"><glob pattern="*.hps"/></mime-type>
<mime-type type="application/vnd.hp-jlyt"><glob pattern="*.jlt"/></mime-type>
<mime-type type="application/vnd.hp-pcl"><glob pattern="*.pcl"/></mime-type>
<mime-type type="application/vnd.hp-pclxl"><glob pattern="*.pclxl"/></mime-type>
<mime-type type="application/vnd.hydrostatix.sof-data"><glob pattern="*.sfd-hdstx"/></mime-type>
<mime-type type="application/vnd.hzn-3d-crossword"><glob pattern="*.x3d"/></mime-type>
<mime-type type="application/vnd.ibm.minipay"><glob pattern="*.mpy"/></mime-type>
<mime-type type="application/vnd.ibm.modcap"><glob pattern="*.afp"/><glob pattern="*.listafp"/><glob pattern="*.list3820"/></mime-type>
<mime-type type="application/vnd.ibm.rights-management"><glob pattern="*.irm"/></mime-type>
<mime-type type="application/vnd.ibm.secure-container"><glob pattern="*.sc"/></mime-type>
<mime-type type="application/vnd.iccprofile"><glob pattern="*.icc"/><glob pattern="*.icm"/><magic priority="50"><match value="acsp" type="string" offset="36"/></magic></mime-type>
<mime-type type="application/vnd.igloader"><glob pattern="*.igl"/></mime-type>
<mime-type type="application/vnd.immervision-ivp"><glob pattern="*.ivp"/></mime-type>
<mime-type type="application/vnd.immervision-ivu"><glob pattern="*.ivu"/></mime-type>
<mime-type type="application/vnd.intercon.formnet"><glob pattern="*.xpw"/><glob pattern="*.xpx"/></mime-type>
<mime-type type="application/vnd.intu.qbo"><glob pattern="*.qbo"/></mime-type>
<mime-type type="application/vnd.intu.qfx"><glob pattern="*.qfx"/></mime-type>
<mime-type type="application/vnd.iptc.g2.newsmessage+xml"><root-XML localName="newsMessage"/><root-XML localName="newsMessage" namespaceURI="http://iptc.org/std/nar/2006-10-01/"/><sub-class-of type="application/xml"/><glob pattern="*.nar"/></mime-type>
<mime-type type="application/vnd.ipunplugged.rcprofile"><glob pattern="*.rcprofile"/></mime-type>
<mime-type type="application/vnd.irepository.package+xml"><glob pattern="*.irp"/></mime-type>
<mime-type type="application/vnd.is-xpr"><glob pattern="*.xpr"/></mime-type>
<mime-type type="application/vnd.jam"><glob pattern="*.jam"/></mime-type>
<mime-type type="application/vnd.jcp.javame.midlet-rms"><glob pattern="*.rms"/></mime-type>
<mime-type type="application/vnd.jisp"><glob pattern="*.jisp"/></mime-type>
<mime-type type="application/vnd.joost.joda-archive"><glob pattern="*.joda"/></mime-type>
<mime-type type="application/vnd.kahootz"><glob pattern="*.ktz"/><glob pattern="*.ktr"/></mime-type>
<mime-type type="application/vnd.kde.karbon"><glob pattern="*.karbon"/></mime-type>
<mime-type type="application/vnd.kde.kchart"><alias type="application/x-kchart"/><glob pattern="*.chrt"/></mime-type>
<mime-type type="application/vnd.kde.kformula"><glob pattern="*.kfo"/></mime-type>
<mime-type type="application/vnd.kde.kivio"><glob pattern="*.flw"/></mime-type>
<mime-type type="application/vnd.kde.kontour"><glob pattern="*.kon"/></mime-type>
<mime-type type="application/vnd.kde.kpresenter"><alias type="application/x-kpresenter"/><glob pattern="*.kpr"/><glob pattern="*.kpt"/></mime-type>
<mime-type type="application/vnd.kde.kspread"><alias type="application/x-kspread"/><glob pattern="*.ksp"/></mime-type>
<mime-type type="application/vnd.kde.kword"><alias type="application/x-kword"/><glob pattern="*.kwd"/><glob pattern="*.kwt"/></mime-type>
<mime-type type="application/vnd.kenameaapp"><glob pattern="*.htke"/></mime-type>
<mime-type type="application/vnd.kidspiration"><glob pattern="*.kia"/></mime-type>
<mime-type type="application/vnd.kinar"><glob pattern="*.kne"/><glob pattern="*.knp"/></mime-type>
<mime-type type="application/vnd.koan"><alias type="application/x-koan"/><glob pattern="*.skp"/><glob pattern="*.skd"/><glob pattern="*.skt"/><glob pattern="*.skm"/></mime-type>
<mime-type type="application/vnd.kodak-descriptor"><glob pattern="*.sse"/></mime-type>
<mime-type type="application/vnd.llamagraphics.life-balance.desktop"><glob pattern="*.lbd"/></mime-type>
<mime-type type="application/vnd.llamagraphics.life-balance.exchange+xml"><glob pattern="*.lbe"/></mime-type>
<mime-type type="application/vnd.lotus-1-2-3"><alias type="application/x-123"/><glob pattern="*.wk1"/><glob pattern="*.wk2"/><glob pattern="*.wk3"/><glob pattern="*.wk4"/><glob pattern="*.123"/></mime-type>
<mime-type type="application/vnd.lotus-1-2-3;version=1"><sub-class-of type="application/vnd.lotus-1-2-3"/><magic priority="50"><match value="0x000002000404" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/vnd.lotus-1-2-3;version=2"><sub-class-of type="application/vnd.lotus-1-2-3"/><magic priority="50"><match value="0x00000200060406000800" type="string" offset="0"/></magic><glob pattern="*.wk1"/><glob pattern="*.wk2"/></mime-type>
<mime-type type="application/vnd.lotus-1-2-3;version=3"><sub-class-of type="application/vnd.lotus-1-2-3"/><magic priority="50"><match value="0x00001A0000100400" type="string" offset="0"/></magic><glob pattern="*.wk3"/></mime-type>
<mime-type type="application/vnd.lotus-1-2-3;version=4"><sub-class-of type="application/vnd.lotus-1-2-3"/><magic priority="50"><match value="0x00001A0002100400" type="string" offset="0"/></magic><glob pattern="*.wk4"/></mime-type>
<mime-type type="application/vnd.lotus-1-2-3;version=97+9.x"><sub-class-of type="application/vnd.lotus-1-2-3"/><magic priority="50"><match value="0x00001A0003100400" type="string" offset="0"/></magic><glob pattern="*.123"/></mime-type>
<mime-type type="application/vnd.lotus-approach"><glob pattern="*.apr"/></mime-type>
<mime-type type="application/vnd.lotus-freelance"><glob pattern="*.pre"/></mime-type>
<mime-type type="application/vnd.lotus-notes"><glob pattern="*.nsf"/></mime-type>
<mime-type type="application/vnd.lotus-organizer"><glob pattern="*.org"/></mime-type>
<mime-type type="application/vnd.lotus-wordpro"><magic priority="50"><match value="WordPro\0" type="string" offset="0"/><match value="WordPro\r\373" type="string" offset="0"/></magic><glob pattern="*.lwp"/></mime-type>
<mime-type type="application/vnd.macports.portpkg"><glob pattern="*.portpkg"/></mime-type>
<mime-type type="application/vnd.mcd"><glob pattern="*.mcd"/></mime-type>
<mime-type type="application/vnd.medcalcdata"><glob pattern="*.mc1"/></mime-type>
<mime-type type="application/vnd.mediastation.cdkey"><glob pattern="*.cdkey"/></mime-type>
<mime-type type="application/vnd.mfer"><glob pattern="*.mwf"/></mime-type>
<mime-type type="application/vnd.mfmp"><glob pattern="*.mfm"/></mime-type>
<mime-type type="application/vnd.micrografx.flo"><glob pattern="*.flo"/></mime-type>
<mime-type type="application/vnd.micrografx.igx"><glob pattern="*.igx"/></mime-type>
<mime-type type="application/vnd.mif"><alias type="application/x-mif"/><alias type="application/x-frame"/><magic priority="50"><match value="&lt;MakerFile" type="string" offset="0"/><match value="&lt;MIFFile" type="string" offset="0"/><match value="&lt;MakerDictionary" type="string" offset="0"/><match value="&lt;MakerScreenFont" type="string" offset="0"/><match value="&lt;MML" type="string" offset="0"/><match value="&lt;Book" type="string" offset="0"/><match value="&lt;Maker" type="string" offset="0"/></magic><glob pattern="*.mif"/></mime-type>
<mime-type type="application/vnd.mindjet.mindmanager"><sub-class-of type="application/zip"/><glob pattern="*.mmp"/><glob pattern="*.mmap"/><glob pattern="*.mmpt"/><glob pattern="*.mmat"/><glob pattern="*.mmmp"/><glob pattern="*.mmas"/></mime-type>
<mime-type type="application/vnd.mobius.daf"><glob pattern="*.daf"/></mime-type>
<mime-type type="application/vnd.mobius.dis"><glob pattern="*.dis"/></mime-type>
<mime-type type="application/vnd.mobius.mbk"><glob pattern="*.mbk"/></mime-type>
<mime-type type="application/vnd.mobius.mqy"><glob pattern="*.mqy"/></mime-type>
<mime-type type="application/vnd.mobius.msl"><glob pattern="*.msl"/></mime-type>
<mime-type type="application/vnd.mobius.plc"><glob pattern="*.plc"/></mime-type>
<mime-type type="application/vnd.mobius.txf"><glob pattern="*.txf"/></mime-type>
<mime-type type="application/vnd.mophun.application"><glob pattern="*.mpn"/></mime-type>
<mime-type type="application/vnd.mophun.certificate"><glob pattern="*.mpc"/></mime-type>
<mime-type type="application/vnd.mozilla.xul+xml"><glob pattern="*.xul"/></mime-type>
<mime-type type="application/vnd.ms-artgalry"><glob pattern="*.cil"/></mime-type>
<mime-type type="application/vnd.ms-cab-compressed"><magic priority="50"><match value="MSCF\000\000\000\000" type="string" offset="0"/></magic><glob pattern="*.cab"/><magic priority="50"><match value="MSCF" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/vnd.ms-excel"><alias type="application/msexcel"/><magic priority="50"><match value="Microsoft\ Excel\ 5.0\ Worksheet" type="string" offset="2080"/><match value="Foglio\ di\ lavoro\ Microsoft\ Exce" type="string" offset="2080"/><match value="Biff5" type="string" offset="2114"/><match value="Biff5" type="string" offset="2121"/><match value="0xd0cf11e0a1b11ae1" type="string" offset="0:8"><match value="W\x00o\x00r\x00k\x00b\x00o\x00o\x00k" type="string" offset="1152:4096"/></match></magic><glob pattern="*.xls"/><glob pattern="*.xlm"/><glob pattern="*.xla"/><glob pattern="*.xlc"/><glob pattern="*.xlt"/><glob pattern="*.xlw"/><glob pattern="*.xll"/><glob pattern="*.xld"/><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/vnd.ms-excel.addin.macroenabled.12"><glob pattern="*.xlam"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-excel.sheet.macroenabled.12"><glob pattern="*.xlsm"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-excel.sheet.binary.macroenabled.12"><glob pattern="*.xlsb"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-excel.sheet.4"><magic priority="60"><match value="0x09040600" type="string" offset="0"><match value="0x00001000" type="string" offset="4"/><match value="0x00002000" type="string" offset="4"/><match value="0x00004000" type="string" offset="4"/></match></magic><sub-class-of type="application/x-tika-old-excel"/></mime-type>
<mime-type type="application/vnd.ms-excel.workspace.4"><magic priority="60"><match value="0x09040600" type="string" offset="0"><match value="0x00000001" type="string" offset="4"/></match></magic><sub-class-of type="application/x-tika-old-excel"/></mime-type>
<mime-type type="application/vnd.ms-excel.sheet.3"><magic priority="60"><match value="0x09020600" type="string" offset="0"><match value="0x00001000" type="string" offset="4"/><match value="0x00002000" type="string" offset="4"/><match value="0x00004000" type="string" offset="4"/></match></magic><sub-class-of type="application/x-tika-old-excel"/></mime-type>
<mime-type type="application/vnd.ms-excel.workspace.3"><magic priority="60"><match value="0x09020600" type="string" offset="0"><match value="0x00000001" type="string" offset="4"/></match></magic><sub-class-of type="application/x-tika-old-excel"/></mime-type>
<mime-type type="application/vnd.ms-excel.sheet.2"><magic priority="60"><match value="0x09000400" type="string" offset="0"><match value="0x00001000" type="string" offset="4"/><match value="0x00002000" type="string" offset="4"/><match value="0x00004000" type="string" offset="4"/></match></magic><sub-class-of type="application/x-tika-old-excel"/></mime-type>
<mime-type type="application/vnd.ms-fontobject"><magic priority="50"><match value="\x02\x00\x02\x00" type="string" offset="8"><match value="\x4C\x50" type="string" offset="34"/></match></magic><glob pattern="*.eot"/></mime-type>
<mime-type type="application/vnd.ms-htmlhelp"><glob pattern="*.chm"/><magic priority="50"><match value="ITSF" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/vnd.ms-ims"><glob pattern="*.ims"/></mime-type>
<mime-type type="application/vnd.ms-lrm"><glob pattern="*.lrm"/></mime-type>
<mime-type type="application/vnd.ms-outlook"><glob pattern="*.msg"/><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/vnd.ms-outlook-pst"><magic priority="50"><match value="!BDN....SM" type="string" offset="0" mask="0xFFFFFFFF00000000FFFF"/></magic><glob pattern="*.pst"/><glob pattern="*.ost"/></mime-type>
<mime-type type="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"><glob pattern="*.3mf"/></mime-type>
<mime-type type="application/vnd.ms-pki.seccat"><glob pattern="*.cat"/></mime-type>
<mime-type type="application/vnd.ms-powerpoint"><alias type="application/mspowerpoint"/><magic priority="50"><match value="0xd0cf11e0a1b11ae1" type="string" offset="0:8"><match value="P\x00o\x00w\x00e\x00r\x00P\x00o\x00i\x00n\x00t\x00 D\x00o\x00c\x00u\x00m\x00e\x00n\x00t" type="string" offset="1152:4096"/></match></magic><glob pattern="*.ppt"/><glob pattern="*.ppz"/><glob pattern="*.pps"/><glob pattern="*.pot"/><glob pattern="*.ppa"/><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/vnd.ms-powerpoint.addin.macroenabled.12"><glob pattern="*.ppam"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-powerpoint.presentation.macroenabled.12"><glob pattern="*.pptm"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-powerpoint.slide.macroenabled.12"><glob pattern="*.sldm"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-powerpoint.slideshow.macroenabled.12"><glob pattern="*.ppsm"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-powerpoint.template.macroenabled.12"><glob pattern="*.potm"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-project"><glob pattern="*.mpp"/><glob pattern="*.mpt"/><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/x-project"><glob pattern="*.mpx"/><magic priority="50"><match value="MPX,Microsoft Project for Windows," type="string" offset="0"/></magic><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-robots"><magic priority="55"><match minShouldMatch="2"><match value="user-agent:" type="stringignorecase" offset="0"/><match value="allow:" type="stringignorecase" offset="0"/><match value="disallow:" type="stringignorecase" offset="0"/><match value="sitemap:" type="stringignorecase" offset="0"/><match value="\nuser-agent:" type="stringignorecase" offset="0:1000"/><match value="\nallow:" type="stringignorecase" offset="0:1000"/><match value="\ndisallow:" type="stringignorecase" offset="0:1000"/><match value="\nsitemap:" type="stringignorecase" offset="0:1000"/></match></magic><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/vnd.ms-tnef"><alias type="application/ms-tnef"/><magic priority="50"><match value="0x223e9f78" type="little32" offset="0"/></magic></mime-type>
<mime-type type="application/vnd.ms-word.document.macroenabled.12"><glob pattern="*.docm"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-word.template.macroenabled.12"><glob pattern="*.dotm"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-works"><magic priority="50"><match value="0xd0cf11e0a1b11ae1" type="string" offset="0:8"><match value="M\x00a\x00t\x00O\x00S\x00T" type="string" offset="1152:4096"/></match></magic><glob pattern="*.wps"/><glob pattern="*.wks"/><glob pattern="*.wcm"/><glob pattern="*.wdb"/><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/vnd.ms-wpl"><glob pattern="*.wpl"/></mime-type>
<mime-type type="application/vnd.ms-xpsdocument"><alias type="application/oxps"/><glob pattern="*.xps"/><glob pattern="*.oxps"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.msa-disk-image"><magic priority="20"><match value="\x0E\x0F" type="string" offset="0"/></magic><glob pattern="*.msa"/></mime-type>
<mime-type type="application/vnd.mseq"><glob pattern="*.mseq"/></mime-type>
<mime-type type="application/vnd.musician"><glob pattern="*.mus"/></mime-type>
<mime-type type="application/vnd.muvee.style"><glob pattern="*.msty"/></mime-type>
<mime-type type="application/vnd.neurolanguage.nlu"><glob pattern="*.nlu"/></mime-type>
<mime-type type="application/vnd.noblenet-directory"><glob pattern="*.nnd"/></mime-type>
<mime-type type="application/vnd.noblenet-sealer"><glob pattern="*.nns"/></mime-type>
<mime-type type="application/vnd.noblenet-web"><glob pattern="*.nnw"/></mime-type>
<mime-type type="application/vnd.nokia.n-gage.data"><glob pattern="*.ngdat"/></mime-type>
<mime-type type="application/vnd.nokia.n-gage.symbian.install"><glob pattern="*.n-gage"/></mime-type>
<mime-type type="application/vnd.nokia.radio-preset"><glob pattern="*.rpst"/></mime-type>
<mime-type type="application/vnd.nokia.radio-presets"><glob pattern="*.rpss"/></mime-type>
<mime-type type="application/vnd.novadigm.edm"><glob pattern="*.edm"/></mime-type>
<mime-type type="application/vnd.novadigm.edx"><glob pattern="*.edx"/></mime-type>
<mime-type type="application/vnd.novadigm.ext"><glob pattern="*.ext"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.chart"><alias type="application/x-vnd.oasis.opendocument.chart"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.chart"/></match></magic><glob pattern="*.odc"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.chart-template"><alias type="application/x-vnd.oasis.opendocument.chart-template"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.chart-template"/></match></magic><glob pattern="*.otc"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.base"><alias type="application/vnd.oasis.opendocument.database"/><glob pattern="*.odb"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.formula"><alias type="application/x-vnd.oasis.opendocument.formula"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.formula"/></match></magic><glob pattern="*.odf"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.formula-template"><alias type="application/x-vnd.oasis.opendocument.formula-template"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.formula-template"/></match></magic><glob pattern="*.odft"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.graphics"><alias type="application/x-vnd.oasis.opendocument.graphics"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.graphics"/></match></magic><glob pattern="*.odg"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.graphics-template"><alias type="application/x-vnd.oasis.opendocument.graphics-template"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.graphics-template"/></match></magic><glob pattern="*.otg"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.image"><alias type="application/x-vnd.oasis.opendocument.image"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.image"/></match></magic><glob pattern="*.odi"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.image-template"><alias type="application/x-vnd.oasis.opendocument.image-template"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.image-template"/></match></magic><glob pattern="*.oti"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.presentation"><alias type="application/x-vnd.oasis.opendocument.presentation"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.presentation"/></match></magic><glob pattern="*.odp"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.presentation-template"><alias type="application/x-vnd.oasis.opendocument.presentation-template"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.presentation-template"/></match></magic><glob pattern="*.otp"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.spreadsheet"><alias type="application/x-vnd.oasis.opendocument.spreadsheet"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.spreadsheet"/></match></magic><glob pattern="*.ods"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.spreadsheet-template"><alias type="application/x-vnd.oasis.opendocument.spreadsheet-template"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.spreadsheet-template"/></match></magic><glob pattern="*.ots"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.text"><alias type="application/x-vnd.oasis.opendocument.text"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.text"/></match></magic><glob pattern="*.odt"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.tika.flat.document"><root-XML namespaceURI="urn:oasis:names:tc:opendocument:xmlns:office:1.0" localName="document"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.flat.text"><glob pattern="*.fodt"/><sub-class-of type="application/vnd.oasis.opendocument.tika.flat.document"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.flat.presentation"><glob pattern="*.fodp"/><sub-class-of type="application/vnd.oasis.opendocument.tika.flat.document"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.flat.spreadsheet"><glob pattern="*.fods"/><sub-class-of type="application/vnd.oasis.opendocument.tika.flat.document"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.text-master"><alias type="application/x-vnd.oasis.opendocument.text-master"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.text-master"/></match></magic><glob pattern="*.otm"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.text-template"><alias type="application/x-vnd.oasis.opendocument.text-template"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.text-template"/></match></magic><glob pattern="*.ott"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.oasis.opendocument.text-web"><alias type="application/x-vnd.oasis.opendocument.text-web"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.oasis.opendocument.text-web"/></match></magic><glob pattern="*.oth"/><sub-class-of type="application/zip"/></mime-type>
<mime-type type="application/vnd.olpc-sugar"><glob pattern="*.xo"/></mime-type>
<mime-type type="application/vnd.oma.dd2+xml"><glob pattern="*.dd2"/></mime-type>
<mime-type type="application/vnd.openofficeorg.extension"><sub-class-of type="application/zip"/><glob pattern="*.oxt"/></mime-type>
<mime-type type="application/vnd.openofficeorg.autotext"><sub-class-of type="application/zip"/><glob pattern="*.bau"/></mime-type>
<mime-type type="application/vnd.openxmlformats-officedocument.presentationml.presentation"><glob pattern="*.pptx"/><glob pattern="*.thmx"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.openxmlformats-officedocument.presentationml.slide"><glob pattern="*.sldx"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.openxmlformats-officedocument.presentationml.template"><glob pattern="*.potx"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.openxmlformats-officedocument.presentationml.slideshow"><glob pattern="*.ppsx"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"><glob pattern="*.xlsx"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.openxmlformats-officedocument.spreadsheetml.template"><glob pattern="*.xltx"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-excel.template.macroenabled.12"><glob pattern="*.xltm"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.openxmlformats-officedocument.wordprocessingml.document"><glob pattern="*.docx"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.openxmlformats-officedocument.wordprocessingml.template"><glob pattern="*.dotx"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/vnd.osgi.dp"><glob pattern="*.dp"/></mime-type>
<mime-type type="application/vnd.palm"><glob pattern="*.pqa"/><glob pattern="*.oprc"/></mime-type>
<mime-type type="application/vnd.pg.format"><glob pattern="*.str"/></mime-type>
<mime-type type="application/vnd.pg.osasli"><glob pattern="*.ei6"/></mime-type>
<mime-type type="application/vnd.picsel"><glob pattern="*.efif"/></mime-type>
<mime-type type="application/vnd.pocketlearn"><glob pattern="*.plf"/></mime-type>
<mime-type type="application/vnd.powerbuilder6"><glob pattern="*.pbd"/></mime-type>
<mime-type type="application/vnd.previewsystems.box"><glob pattern="*.box"/></mime-type>
<mime-type type="application/vnd.proteus.magazine"><glob pattern="*.mgz"/></mime-type>
<mime-type type="application/vnd.publishare-delta-tree"><glob pattern="*.qps"/></mime-type>
<mime-type type="application/vnd.pvi.ptid1"><glob pattern="*.ptid"/></mime-type>
<mime-type type="application/vnd.quark.quarkxpress"><glob pattern="*.qxd"/><glob pattern="*.qxt"/><glob pattern="*.qwd"/><glob pattern="*.qwt"/><glob pattern="*.qxl"/><glob pattern="*.qxb"/></mime-type>
<mime-type type="application/vnd.recordare.musicxml"><glob pattern="*.mxl"/></mime-type>
<mime-type type="application/vnd.recordare.musicxml+xml"><glob pattern="*.musicxml"/></mime-type>
<mime-type type="application/vnd.rim.cod"><glob pattern="*.cod"/></mime-type>
<mime-type type="application/vnd.rn-realmedia"><magic priority="50"><match value=".RMF" type="string" offset="0"/></magic><glob pattern="*.rm"/></mime-type>
<mime-type type="application/vnd.route66.link66+xml"><glob pattern="*.link66"/></mime-type>
<mime-type type="application/vnd.seemail"><glob pattern="*.see"/></mime-type>
<mime-type type="application/vnd.sema"><glob pattern="*.sema"/></mime-type>
<mime-type type="application/vnd.semd"><glob pattern="*.semd"/></mime-type>
<mime-type type="application/vnd.semf"><glob pattern="*.semf"/></mime-type>
<mime-type type="application/vnd.shana.informed.formdata"><glob pattern="*.ifm"/></mime-type>
<mime-type type="application/vnd.shana.informed.formtemplate"><glob pattern="*.itp"/></mime-type>
<mime-type type="application/vnd.shana.informed.interchange"><glob pattern="*.iif"/></mime-type>
<mime-type type="application/vnd.shana.informed.package"><glob pattern="*.ipk"/></mime-type>
<mime-type type="application/vnd.simtech-mindmapper"><glob pattern="*.twd"/><glob pattern="*.twds"/></mime-type>
<mime-type type="application/vnd.smaf"><glob pattern="*.mmf"/></mime-type>
<mime-type type="application/vnd.smart.teacher"><glob pattern="*.teacher"/></mime-type>
<mime-type type="application/vnd.solent.sdkm+xml"><glob pattern="*.sdkm"/><glob pattern="*.sdkd"/></mime-type>
<mime-type type="application/vnd.spotfire.dxp"><glob pattern="*.dxp"/></mime-type>
<mime-type type="application/vnd.spotfire.sfs"><glob pattern="*.sfs"/></mime-type>
<mime-type type="application/vnd.stardivision.calc"><sub-class-of type="application/x-tika-staroffice"/><magic priority="50"><match value="0xd0cf11e0a1b11ae1" type="string" offset="0:8"><match value="StarCalc" type="string" offset="2048:2207"/></match></magic><glob pattern="*.sdc"/></mime-type>
<mime-type type="application/vnd.stardivision.draw"><sub-class-of type="application/x-tika-staroffice"/><magic priority="50"><match value="0xd0cf11e0a1b11ae1" type="string" offset="0:8"><match value="StarDraw" type="string" offset="2048:2207"/></match></magic><glob pattern="*.sda"/></mime-type>
<mime-type type="application/vnd.stardivision.impress"><sub-class-of type="application/x-tika-staroffice"/><magic priority="50"><match value="0xd0cf11e0a1b11ae1" type="string" offset="0:8"><match value="StarImpress" type="string" offset="2048:2207"/></match></magic><glob pattern="*.sdd"/></mime-type>
<mime-type type="application/vnd.stardivision.math"><glob pattern="*.smf"/></mime-type>
<mime-type type="application/vnd.stardivision.writer"><sub-class-of type="application/x-tika-staroffice"/><magic priority="50"><match value="0xd0cf11e0a1b11ae1" type="string" offset="0:8"><match value="StarWriter" type="string" offset="2048:2207"/></match></magic><glob pattern="*.sdw"/></mime-type>
<mime-type type="application/x-staroffice-template"><sub-class-of type="application/x-tika-staroffice"/><glob pattern="*.vor"/></mime-type>
<mime-type type="application/x-subrip"><magic priority="50"><match value="0x310A3030" type="string" offset="0"/><match value="0x310D3030" type="string" offset="0"/><match value="0x310D0A13030" type="string" offset="0"/><match value="0xEFBBBF310A3030" type="string" offset="0"/><match value="0xEFBBBF310D3030" type="string" offset="0"/><match value="0xEFBBBF310D0A13030" type="string" offset="0"/></magic><glob pattern="*.srt"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/vnd.sun.xml.writer"><sub-class-of type="application/zip"/><glob pattern="*.sxw"/></mime-type>
<mime-type type="application/vnd.sun.xml.writer.template"><sub-class-of type="application/vnd.sun.xml.writer"/><glob pattern="*.stw"/></mime-type>
<mime-type type="application/vnd.sun.xml.calc"><sub-class-of type="application/zip"/><glob pattern="*.sxc"/></mime-type>
<mime-type type="application/vnd.sun.xml.draw"><sub-class-of type="application/zip"/><glob pattern="*.sxd"/></mime-type>
<mime-type type="application/vnd.sun.xml.impress"><sub-class-of type="application/zip"/><glob pattern="*.sxi"/></mime-type>
<mime-type type="application/vnd.stardivision.writer-global"><glob pattern="*.sgl"/></mime-type>
<mime-type type="application/vnd.sun.xml.calc"><glob pattern="*.sxc"/></mime-type>
<mime-type type="application/vnd.sun.xml.calc.template"><glob pattern="*.stc"/></mime-type>
<mime-type type="application/vnd.sun.xml.draw"><glob pattern="*.sxd"/></mime-type>
<mime-type type="application/vnd.sun.xml.draw.template"><glob pattern="*.std"/></mime-type>
<mime-type type="application/vnd.sun.xml.impress"><glob pattern="*.sxi"/></mime-type>
<mime-type type="application/vnd.sun.xml.impress.template"><glob pattern="*.sti"/></mime-type>
<mime-type type="application/vnd.sun.xml.math"><glob pattern="*.sxm"/></mime-type>
<mime-type type="application/vnd.sun.xml.writer"><alias type="application/x-vnd.sun.xml.writer"/><magic><match type="string" offset="0" value="PK"><match type="string" offset="30" value="mimetypeapplication/vnd.sun.xml.writer"/></match></magic><glob pattern="*.sxw"/></mime-type>
<mime-type type="application/vnd.sun.xml.writer.global"><glob pattern="*.sxg"/></mime-type>
<mime-type type="application/vnd.sun.xml.writer.template"><glob pattern="*.stw"/></mime-type>
<mime-type type="application/vnd.sus-calendar"><glob pattern="*.sus"/><glob pattern="*.susp"/></mime-type>
<mime-type type="application/vnd.svd"><glob pattern="*.svd"/></mime-type>
<mime-type type="application/vnd.symbian.install"><magic priority="50"><match value="0x10000419" type="little32" offset="8"/></magic><glob pattern="*.sis"/><glob pattern="*.sisx"/></mime-type>
<mime-type type="application/vnd.syncml+xml"><glob pattern="*.xsm"/></mime-type>
<mime-type type="application/vnd.syncml.dm+wbxml"><glob pattern="*.bdm"/></mime-type>
<mime-type type="application/vnd.syncml.dm+xml"><glob pattern="*.xdm"/></mime-type>
<mime-type type="application/vnd.tao.intent-module-archive"><glob pattern="*.tao"/></mime-type>
<mime-type type="application/vnd.tcpdump.pcap"><magic priority="60"><match value="0xa1b2c3d4" type="big32" offset="0"/><match value="0xd4c3b2a1" type="big32" offset="0"/></magic><glob pattern="*.pcap"/><glob pattern="*.cap"/><glob pattern="*.dmp"/></mime-type>
<mime-type type="application/vnd.tcpdump.pcapng"><magic priority="60"><match value="0x0A0D0D0A" type="string" offset="0"><match value="0xa1b2c3d4" type="big32" offset="8"/><match value="0x4d3c2b1a" type="string" offset="8"/></match></magic><glob pattern="*.pcapng"/></mime-type>
<mime-type type="application/vnd.tmobile-livetv"><glob pattern="*.tmo"/></mime-type>
<mime-type type="application/x-tmx"><sub-class-of type="application/xml"/><magic priority="80"><match value="&lt;tmx" type="string" offset="0:256"/></magic><glob pattern="*.tmx"/></mime-type>
<mime-type type="application/vnd.trid.tpt"><glob pattern="*.tpt"/></mime-type>
<mime-type type="application/vnd.triscape.mxs"><glob pattern="*.mxs"/></mime-type>
<mime-type type="application/vnd.trueapp"><glob pattern="*.tra"/></mime-type>
<mime-type type="application/vnd.ufdl"><glob pattern="*.ufd"/><glob pattern="*.ufdl"/></mime-type>
<mime-type type="application/ttml+xml"><root-XML localName="tt" namespaceURI="http://www.w3.org/ns/ttml"/><glob pattern="*.ttml"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/vnd.uiq.theme"><glob pattern="*.utz"/></mime-type>
<mime-type type="application/vnd.umajin"><glob pattern="*.umj"/></mime-type>
<mime-type type="application/vnd.unity"><glob pattern="*.unityweb"/></mime-type>
<mime-type type="application/vnd.uoml+xml"><glob pattern="*.uoml"/></mime-type>
<mime-type type="application/vnd.vcx"><glob pattern="*.vcx"/></mime-type>
<mime-type type="application/vnd.visio"><alias type="application/vnd.ms-visio"/><glob pattern="*.vsd"/><glob pattern="*.vst"/><glob pattern="*.vss"/><glob pattern="*.vsw"/><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/vnd.ms-visio.drawing"><glob pattern="*.vsdx"/><sub-class-of type="application/x-tika-visio-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-visio.template"><glob pattern="*.vstx"/><sub-class-of type="application/x-tika-visio-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-visio.stencil"><glob pattern="*.vssx"/><sub-class-of type="application/x-tika-visio-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-visio.drawing.macroEnabled.12"><glob pattern="*.vsdm"/><sub-class-of type="application/x-tika-visio-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-visio.template.macroEnabled.12"><glob pattern="*.vstm"/><sub-class-of type="application/x-tika-visio-ooxml"/></mime-type>
<mime-type type="application/vnd.ms-visio.stencil.macroEnabled.12"><glob pattern="*.vssm"/><sub-class-of type="application/x-tika-visio-ooxml"/></mime-type>
<mime-type type="application/vnd.visionary"><glob pattern="*.vis"/></mime-type>
<mime-type type="application/vnd.vsf"><glob pattern="*.vsf"/></mime-type>
<mime-type type="application/vnd.wap.wbxml"><glob pattern="*.wbxml"/></mime-type>
<mime-type type="application/vnd.wap.wmlc"><glob pattern="*.wmlc"/></mime-type>
<mime-type type="application/vnd.wap.wmlscriptc"><glob pattern="*.wmlsc"/></mime-type>
<mime-type type="application/vnd.webturbo"><glob pattern="*.wtb"/></mime-type>
<mime-type type="application/vnd.wordperfect"><magic priority="50"><match value="application/vnd.wordperfect;" type="string" offset="0"/></magic><magic priority="40"><match value="0xFF575043" type="big32" offset="0"/></magic><glob pattern="*.wpd"/><glob pattern="*.wp"/><glob pattern="*.wp5"/><glob pattern="*.wp6"/><glob pattern="*.w60"/><glob pattern="*.wp61"/><glob pattern="*.wpt"/></mime-type>
<mime-type type="application/vnd.wordperfect;version=4.2"><sub-class-of type="application/vnd.wordperfect"/><magic priority="50"><match value="0xCB0A01" type="string" offset="0"><match value="0xCB" type="string" offset="5"/></match></magic></mime-type>
<mime-type type="application/vnd.wordperfect;version=5.0"><sub-class-of type="application/vnd.wordperfect"/><magic priority="50"><match value="0xFF575043" type="big32" offset="0"><match value="0x0000" type="big16" offset="10"/></match></magic></mime-type>
<mime-type type="application/vnd.wordperfect;version=5.1"><sub-class-of type="application/vnd.wordperfect"/><magic priority="50"><match value="0xFF575043" type="big32" offset="0"><match value="0x0001" type="big16" offset="10"/></match></magic></mime-type>
<mime-type type="application/vnd.wordperfect;version=6.x"><sub-class-of type="application/vnd.wordperfect"/><magic priority="50"><match value="0xFF575043" type="big32" offset="0"><match value="0x0201" type="big16" offset="10"/></match></magic></mime-type>
<mime-type type="application/vnd.wqd"><glob pattern="*.wqd"/></mime-type>
<mime-type type="application/vnd.wt.stf"><glob pattern="*.stf"/></mime-type>
<mime-type type="application/vnd.xara"><glob pattern="*.xar"/><magic priority="50"><match value="xar!" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/vnd.xfdl"><glob pattern="*.xfdl"/></mime-type>
<mime-type type="application/vnd.yamaha.hv-dic"><glob pattern="*.hvd"/></mime-type>
<mime-type type="application/vnd.yamaha.hv-script"><glob pattern="*.hvs"/></mime-type>
<mime-type type="application/vnd.yamaha.hv-voice"><glob pattern="*.hvp"/></mime-type>
<mime-type type="application/vnd.yamaha.openscoreformat"><glob pattern="*.osf"/></mime-type>
<mime-type type="application/vnd.yamaha.openscoreformat.osfpvg+xml"><glob pattern="*.osfpvg"/></mime-type>
<mime-type type="application/vnd.yamaha.smaf-audio"><glob pattern="*.saf"/></mime-type>
<mime-type type="application/vnd.yamaha.smaf-phrase"><glob pattern="*.spf"/></mime-type>
<mime-type type="application/vnd.yellowriver-custom-menu"><glob pattern="*.cmp"/></mime-type>
<mime-type type="application/vnd.zul"><glob pattern="*.zir"/><glob pattern="*.zirz"/></mime-type>
<mime-type type="application/vnd.zzazz.deck+xml"><glob pattern="*.zaz"/></mime-type>
<mime-type type="application/voicexml+xml"><glob pattern="*.vxml"/></mime-type>
<mime-type type="application/warc"><magic priority="60"><match value="WARC/" type="string" offset="0"/></magic><glob pattern="*.warc"/></mime-type>
<mime-type type="application/warc+gz"><glob pattern="*.warc.gz"/></mime-type>
<mime-type type="application/wasm"><magic priority="50"><match value="0x6d736100" type="little32" offset="0"/><match value="0x6d736100" type="big32" offset="0"/></magic><glob pattern="*.wasm"/></mime-type>
<mime-type type="application/winhlp"><glob pattern="*.hlp"/></mime-type>
<mime-type type="application/wsdl+xml"><glob pattern="*.wsdl"/></mime-type>
<mime-type type="application/wspolicy+xml"><glob pattern="*.wspolicy"/></mime-type>
<mime-type type="image/x-tga"><alias type="image/x-targa"/><magic priority="90"><match value="0x01010000" type="big32" offset="1"><match value=".*[\\x54\\x52\\x55\\x45\\x56\\x49\\x53\\x49\\x4F\\x4E\\x2D\\x58\\x46\\x49\\x4C\\x45\\x2E\\x00]" type="regex" offset="8"/></match><match value="0x00020000" type="big32" offset="1"><match value=".*[\\x54\\x52\\x55\\x45\\x56\\x49\\x53\\x49\\x4F\\x4E\\x2D\\x58\\x46\\x49\\x4C\\x45\\x2E\\x00]" type="regex" offset="8"/></match><match value="0x00030000" type="big32" offset="1"><match value=".*[\\x54\\x52\\x55\\x45\\x56\\x49\\x53\\x49\\x4F\\x4E\\x2D\\x58\\x46\\x49\\x4C\\x45\\x2E\\x00]" type="regex" offset="8"/></match></magic><glob pattern="*.tga"/><glob pattern="*.icb"/><glob pattern="*.vda"/></mime-type>
<mime-type type="application/x-abiword"><glob pattern="*.abw"/></mime-type>
<mime-type type="application/x-ace-compressed"><glob pattern="*.ace"/></mime-type>
<mime-type type="application/x-activemime"><magic priority="60"><match value="0x4163746976654D696D650000" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-amf"><root-XML localName="amf"/><glob pattern="*.amf"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/x-atari-floppy-disk-image"><magic priority="50"><match value="0x9602" offset="0"><match value="0x8000" offset="4"><match value="0x00000000" offset="11"/></match><match value="0x0001" offset="4"><match value="0x00000000" offset="11"/></match></match></magic></mime-type>
<mime-type type="application/x-axcrypt"><glob pattern="*.axx"/><magic priority="60"><match value="0xc0b9072e4f93f146a015792ca1d9e821" type="string" offset="0"><match value="2" type="big32" offset="17"/></match></magic></mime-type>
<mime-type type="application/x-adobe-indesign"><glob pattern="*.indd"/><magic priority="50"><match value="0x0606edf5d81d46e5bd31efe7fe74b71d" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/vnd.isac.fcs"><magic priority="50"><match value="FCS[1-3]\\.[0-9]    " type="regex" offset="0"/></magic><glob pattern="*.fcs"/></mime-type>
<mime-type type="application/vnd.adobe.indesign-idml-package"><sub-class-of type="application/zip"/><glob pattern="*.idml"/></mime-type>
<mime-type type="application/x-adobe-indesign-interchange"><magic priority="50"><match value="&lt;?aid" type="string" offset="0:100"/></magic><glob pattern="*.inx"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/x-apple-diskimage"><glob pattern="*.dmg"/></mime-type>
<mime-type type="application/x-appleworks"><glob pattern="*.cwk"/></mime-type>
<mime-type type="application/x-archive"><alias type="application/x-unix-archive"/><magic priority="50"><match value="=&lt;ar&gt;" type="string" offset="0"/><match value="!&lt;arch&gt;\n" type="string" offset="0"/></magic><glob pattern="*.ar"/><glob pattern="*.a"/></mime-type>
<mime-type type="application/x-arj"><alias type="application/x-arj-compressed"/><magic priority="50"><match value="0x60ea" type="string" offset="0"/></magic><glob pattern="*.arj"/></mime-type>
<mime-type type="application/x-asprs"><magic priority="50"><match value="LASF" type="string" offset="0"><match value="\x01\x01" type="string" offset="24"/><match value="\x01\x02" type="string" offset="24"/></match></magic><glob pattern="*.las"/><glob pattern="*.laz"/></mime-type>
<mime-type type="application/x-authorware-bin"><glob pattern="*.aab"/><glob pattern="*.x32"/><glob pattern="*.u32"/><glob pattern="*.vox"/></mime-type>
<mime-type type="application/x-authorware-map"><glob pattern="*.aam"/></mime-type>
<mime-type type="application/x-authorware-seg"><glob pattern="*.aas"/></mime-type>
<mime-type type="application/x-bcpio"><glob pattern="*.bcpio"/></mime-type>
<mime-type type="application/x-berkeley-db"><alias type="application/x-dbm"/></mime-type>
<mime-type type="application/x-berkeley-db;format=hash"><magic priority="50"><match value="0x00061561" type="host32" offset="0"/><match value="0x00061561" type="big32" offset="0"/><match value="0x00061561" type="little32" offset="0"/><match value="0x00061561" type="host32" offset="12"/><match value="0x00061561" type="big32" offset="12"/><match value="0x00061561" type="little32" offset="12"/></magic><sub-class-of type="application/x-berkeley-db"/></mime-type>
<mime-type type="application/x-berkeley-db;format=btree"><magic priority="50"><match value="0x00053162" type="host32" offset="0"/><match value="0x00053162" type="big32" offset="0"/><match value="0x00053162" type="little32" offset="0"/><match value="0x00053162" type="host32" offset="12"/><match value="0x00053162" type="big32" offset="12"/><match value="0x00053162" type="little32" offset="12"/></magic><sub-class-of type="application/x-berkeley-db"/></mime-type>
<mime-type type="application/x-berkeley-db;format=queue"><magic priority="50"><match value="0x00042253" type="host32" offset="12"/><match value="0x00042253" type="big32" offset="12"/><match value="0x00042253" type="little32" offset="12"/></magic><sub-class-of type="application/x-berkeley-db"/></mime-type>
<mime-type type="application/x-berkeley-db;format=log"><magic priority="50"><match value="0x00040988" type="host32" offset="12"/><match value="0x00040988" type="little32" offset="12"/><match value="0x00040988" type="big32" offset="12"/></magic><sub-class-of type="application/x-berkeley-db"/></mime-type>
<mime-type type="application/x-berkeley-db;format=hash;version=2"><magic priority="60"><match value="0x00061561" type="host32" offset="12"><match value="0x0005" type="host32" offset="16"/></match><match value="0x00061561" type="big32" offset="12"><match value="0x0005" type="big32" offset="16"/></match><match value="0x00061561" type="little32" offset="12"><match value="0x0005" type="little32" offset="16"/></match></magic><sub-class-of type="application/x-berkeley-db;format=hash"/></mime-type>
<mime-type type="application/x-berkeley-db;format=hash;version=3"><magic priority="60"><match value="0x00061561" type="host32" offset="12"><match value="0x0007" type="host32" offset="16"/></match><match value="0x00061561" type="big32" offset="12"><match value="0x0007" type="big32" offset="16"/></match><match value="0x00061561" type="little32" offset="12"><match value="0x0007" type="little32" offset="16"/></match></magic><sub-class-of type="application/x-berkeley-db;format=hash"/></mime-type>
<mime-type type="application/x-berkeley-db;format=hash;version=4"><magic priority="60"><match value="0x00061561" type="host32" offset="12"><match value="0x0008" type="host32" offset="16"/></match><match value="0x00061561" type="big32" offset="12"><match value="0x0008" type="big32" offset="16"/></match><match value="0x00061561" type="little32" offset="12"><match value="0x0008" type="little32" offset="16"/></match></magic><sub-class-of type="application/x-berkeley-db;format=hash"/></mime-type>
<mime-type type="application/x-berkeley-db;format=hash;version=5"><magic priority="60"><match value="0x00061561" type="host32" offset="12"><match value="0x0009" type="host32" offset="16"/></match><match value="0x00061561" type="big32" offset="12"><match value="0x0009" type="big32" offset="16"/></match><match value="0x00061561" type="little32" offset="12"><match value="0x0009" type="little32" offset="16"/></match></magic><sub-class-of type="application/x-berkeley-db;format=hash"/></mime-type>
<mime-type type="application/x-berkeley-db;format=btree;version=2"><magic priority="60"><match value="0x00053162" type="host32" offset="12"><match value="0x0006" type="host32" offset="16"/></match><match value="0x00053162" type="big32" offset="12"><match value="0x0006" type="big32" offset="16"/></match><match value="0x00053162" type="little32" offset="12"><match value="0x0006" type="little32" offset="16"/></match></magic><sub-class-of type="application/x-berkeley-db;format=btree"/></mime-type>
<mime-type type="application/x-berkeley-db;format=btree;version=3"><magic priority="60"><match value="0x00053162" type="host32" offset="12"><match value="0x0008" type="host32" offset="16"/></match><match value="0x00053162" type="big32" offset="12"><match value="0x0008" type="big32" offset="16"/></match><match value="0x00053162" type="little32" offset="12"><match value="0x0008" type="little32" offset="16"/></match></magic><sub-class-of type="application/x-berkeley-db;format=btree"/></mime-type>
<mime-type type="application/x-berkeley-db;format=btree;version=4"><magic priority="60"><match value="0x00053162" type="host32" offset="12"><match value="0x0009" type="host32" offset="16"/></match><match value="0x00053162" type="big32" offset="12"><match value="0x0009" type="big32" offset="16"/></match><match value="0x00053162" type="little32" offset="12"><match value="0x0009" type="little32" offset="16"/></match></magic><sub-class-of type="application/x-berkeley-db;format=btree"/></mime-type>
<mime-type type="application/x-bibtex-text-file"><magic priority="50"><match value="%\ BibTeX\ `" type="string" offset="0"/><match value="%%%\ \ " type="string" offset="73"/><match value="%\ BibTeX\ standard\ bibliography\ " type="string" offset="0"/><match value="%%%\ \ @BibTeX-style-file{" type="string" offset="73"/><match value="@article{" type="stringignorecase" offset="0"/><match value="@book{" type="stringignorecase" offset="0"/><match value="@inbook{" type="stringignorecase" offset="0"/><match value="@incollection{" type="stringignorecase" offset="0"/><match value="@inproceedings{" type="stringignorecase" offset="0"/><match value="@manual{" type="stringignorecase" offset="0"/><match value="@misc{" type="stringignorecase" offset="0"/><match value="@preamble{" type="stringignorecase" offset="0"/><match value="@phdthesis{" type="stringignorecase" offset="0"/><match value="@string{" type="stringignorecase" offset="0"/><match value="@techreport{" type="stringignorecase" offset="0"/><match value="@unpublished{" type="stringignorecase" offset="0"/></magic><magic priority="30"><match value="%" type="string" offset="0"><match value="\n@article{" type="stringignorecase" offset="2:128"/><match value="\n@book{" type="stringignorecase" offset="2:128"/><match value="\n@inbook{" type="stringignorecase" offset="2:128"/><match value="\n@incollection{" type="stringignorecase" offset="2:128"/><match value="\n@inproceedings{" type="stringignorecase" offset="2:128"/><match value="\n@manual{" type="stringignorecase" offset="2:128"/><match value="\n@misc{" type="stringignorecase" offset="2:128"/><match value="\n@preamble{" type="stringignorecase" offset="2:128"/><match value="\n@phdthesis{" type="stringignorecase" offset="2:128"/><match value="\n@string{" type="stringignorecase" offset="2:128"/><match value="\n@techreport{" type="stringignorecase" offset="2:128"/><match value="\n@unpublished{" type="stringignorecase" offset="2:128"/></match></magic><glob pattern="*.bib"/><glob pattern="*.bibtex"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/x-bittorrent"><magic priority="50"><match value="d8:announce" type="string" offset="0"/></magic><glob pattern="*.torrent"/></mime-type>
<mime-type type="application/x-bplist"><magic priority="70"><match value="bplist\000\000" type="string" offset="0"/><match value="bplist\000\001" type="string" offset="0"/><match value="bplist\100\000" type="string" offset="0"/><match value="bplist00" type="string" offset="0"/><match value="bplist01" type="string" offset="0"/><match value="bplist10" type="string" offset="0"/><match value="bplist15" type="string" offset="0"/><match value="bplist16" type="string" offset="0"/></magic><magic priority="60"><match value="bplist" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-plist"><root-XML localName="plist"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/x-cdf"><magic priority="50"><match value="RIFF$\x00\x00\x00CDDAfmt\x20\x18" type="string" offset="0"/><glob pattern="*.cda"/></magic></mime-type>
<mime-type type="application/x-gtar"><magic priority="50"><match value="ustar  \0" type="string" offset="257"/></magic><glob pattern="*.gtar"/><sub-class-of type="application/x-tar"/></mime-type>
<mime-type type="application/x-guitar-pro"><magic priority="50"><match value="FICHIER GUITARE PRO " type="string" offset="1"/><match value="FICHIER GUITAR PRO " type="string" offset="1"/></magic><glob pattern="*.gp4"/></mime-type>
<mime-type type="application/x-amiga-disk-format"><glob pattern="*.adf"/><magic priority="50"><match value="DOS" offset="0" type="string"><match value="\x00" offset="4" type="string"/><match value="\x01" offset="4" type="string"/><match value="\x02" offset="4" type="string"/><match value="\x03" offset="4" type="string"/><match value="\x04" offset="4" type="string"/><match value="\x05" offset="4" type="string"/><match value="\x06" offset="4" type="string"/><match value="\x07" offset="4" type="string"/></match></magic></mime-type>
<mime-type type="application/x-brotli"><glob pattern="*.br"/><glob pattern="*.brotli"/></mime-type>
<mime-type type="application/x-bzip"><magic priority="40"><match value="BZ0" type="string" offset="0"/></magic><glob pattern="*.bz"/><glob pattern="*.tbz"/></mime-type>
<mime-type type="application/x-bzip2"><sub-class-of type="application/x-bzip"/><magic priority="40"><match value="BZh[1-9]" type="regex" offset="0"/></magic><glob pattern="*.bz2"/><glob pattern="*.tbz2"/><glob pattern="*.boz"/></mime-type>
<mime-type type="application/x-cdlink"><glob pattern="*.vcd"/></mime-type>
<mime-type type="application/x-chat"><glob pattern="*.chat"/></mime-type>
<mime-type type="application/x-chess-pgn"><glob pattern="*.pgn"/></mime-type>
<mime-type type="application/x-chrome-package"><magic priority="50"><match value="Cr24" type="string" offset="0"/></magic><glob pattern="*.crx"/></mime-type>
<mime-type type="application/x-compress"><magic priority="50"><match value="\037\235" type="string" offset="0"/></magic><glob pattern="*.z"/></mime-type>
<mime-type type="application/x-corelpresentations"><glob pattern="*.shw"/><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/x-cpio"><magic priority="50"><match value="070707" type="little16" offset="0"/><match value="070707" type="big16" offset="0"/><match value="070707" type="string" offset="0"/><match value="070701" type="string" offset="0"/><match value="070702" type="string" offset="0"/></magic><glob pattern="*.cpio"/></mime-type>
<mime-type type="application/x-csh"><glob pattern="*.csh"/><glob pattern="*.tcsh"/></mime-type>
<mime-type type="application/x-debian-package"><alias type="application/vnd.debian.binary-package"/><sub-class-of type="application/x-archive"/><magic priority="60"><match value="!&lt;arch&gt;\ndebian-binary" type="string" offset="0"/><match value="!&lt;arch&gt;\ndebian-split" type="string" offset="0"/></magic><glob pattern="*.deb"/><glob pattern="*.udeb"/></mime-type>
<mime-type type="application/x-dex"><magic priority="50"><match value="dex\n" type="string" offset="0"><match value="\0" type="string" offset="7"/></match></magic><glob pattern="*.dex"/></mime-type>
<mime-type type="application/x-director"><glob pattern="*.dir"/><glob pattern="*.dcr"/><glob pattern="*.dxr"/><glob pattern="*.cst"/><glob pattern="*.cct"/><glob pattern="*.cxt"/><glob pattern="*.w3d"/><glob pattern="*.fgd"/><glob pattern="*.swa"/></mime-type>
<mime-type type="application/x-doom"><glob pattern="*.wad"/></mime-type>
<mime-type type="application/x-dtbncx+xml"><glob pattern="*.ncx"/></mime-type>
<mime-type type="application/x-dtbook+xml"><glob pattern="*.dtb"/></mime-type>
<mime-type type="application/x-dtbresource+xml"><glob pattern="*.res"/></mime-type>
<mime-type type="application/x-dvi"><magic priority="50"><match value="\367\002" type="string" offset="0"/><match value="0x02f7" type="little16" offset="0"/><match value="\x1b\x20\x54\x65\x58\x20\x6f\x75\x74\x70\x75\x74\x20" type="string" offset="14"/></magic><glob pattern="*.dvi"/></mime-type>
<mime-type type="application/x-elc"><magic priority="50"><match value="\012(" type="string" offset="0"/><match value=";ELC\023\000\000\000" type="string" offset="0"/></magic><glob pattern="*.elc"/></mime-type>
<mime-type type="application/x-elf"><magic priority="50"><match value="\177ELF" type="string" offset="0"/></magic></mime-type>
<mime-type type="message/x-emlx"><magic priority="70"><match value="\nRelay-Version:" type="string" offset="2:9"/><match value="\n#!\ rnews" type="string" offset="2:9"/><match value="\nN#!\ rnews" type="string" offset="2:9"/><match value="\nForward\ to" type="string" offset="2:9"/><match value="\nPipe\ to" type="string" offset="2:9"/><match value="\nReturn-Path:" type="string" offset="2:9"/><match value="\nFrom:" type="string" offset="2:9"/><match value="\nReceived:" type="string" offset="2:9"/><match value="\nMessage-ID:" type="string" offset="2:9"/><match value="\nDate:" type="string" offset="2:9"/></magic><glob pattern="*.emlx"/><sub-class-of type="text/x-tika-text-based-message"/></mime-type>
<mime-type type="application/x-endnote-refer"><magic priority="80"><match value="%A " type="string" offset="0:50"><match value="\n%D " type="string" offset="0:1000"><match value="\n%T " type="string" offset="0:1000"/></match></match></magic><glob pattern="*.enw"/><glob pattern="*.enr"/></mime-type>
<mime-type type="application/x-endnote-style"><magic priority="50"><match value="0x0008" type="string" offset="0"><match value="0x0000" type="string" offset="4"><match value="RSFTSTYL" type="string" offset="8"/><match value="ENDNENFT" type="string" offset="8"/></match></match></magic><glob pattern="*.ens"/></mime-type>
<mime-type type="application/x-fat-diskimage"><magic priority="50"><match value="\xEB" offset="0"><match value="\x90" offset="2"><match value="(\x01|\x02|\x04|\x08|\x10|\x20\x40|x80)" type="regex" offset="14"/></match></match></magic></mime-type>
<mime-type type="application/x-killustrator"><glob pattern="*.kil"/></mime-type>
<mime-type type="application/x-object"><sub-class-of type="application/x-elf"/><magic priority="50"><match value="\177ELF" type="string" offset="0"><match value="0x0100" type="string" offset="16"/><match value="0x0001" type="string" offset="16"/></match></magic></mime-type>
<mime-type type="application/x-openscad"><glob pattern="*.scad"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/x-executable"><sub-class-of type="application/x-elf"/><magic priority="50"><match value="\177ELF" type="string" offset="0"><match value="0x0200" type="string" offset="16"/><match value="0x0002" type="string" offset="16"/></match></magic></mime-type>
<mime-type type="application/x-sharedlib"><sub-class-of type="application/x-elf"/><magic priority="50"><match value="\177ELF" type="string" offset="0"><match value="0x0300" type="string" offset="16"/><match value="0x0003" type="string" offset="16"/></match></magic></mime-type>
<mime-type type="application/x-coredump"><sub-class-of type="application/x-elf"/><magic priority="50"><match value="\177ELF" type="string" offset="0"><match value="0x0400" type="string" offset="16"/><match value="0x0004" type="string" offset="16"/></match></magic></mime-type>
<mime-type type="application/x-mmm-digisonde"><magic priority="50"><match value="0x093C00" type="string" offset="0"><match value="0x0000" type="string" offset="24"/></match></magic></mime-type>
<mime-type type="application/x-dosexec"><sub-class-of type="application/x-msdownload"/><glob pattern="*.exe"/></mime-type>
<mime-type type="application/x-erdas-hfa"><magic priority="50"><match value="EHFA_HEADER_TAG" type="string" offset="0"/></magic><glob pattern="*.hfa"/></mime-type>
<mime-type type="application/x-filemaker"><magic priority="50"><match value="0xC04842414D37" type="string" offset="14"><match value="0x4842414D323130314F43543939C102480750726F20372E30C0C0" type="string" offset="525"/></match></magic><glob pattern="*.fp7"/></mime-type>
<mime-type type="application/x-font-bdf"><glob pattern="*.bdf"/></mime-type>
<mime-type type="application/x-font-ghostscript"><glob pattern="*.gsf"/></mime-type>
<mime-type type="application/x-font-linux-psf"><glob pattern="*.psf"/></mime-type>
<mime-type type="application/x-font-otf"><alias type="application/vnd.ms-opentype"/><magic priority="40"><match value="OTTO\x00" type="string" offset="0"/></magic><glob pattern="*.otf"/></mime-type>
<mime-type type="application/x-font-pcf"><glob pattern="*.pcf"/></mime-type>
<mime-type type="application/x-font-snf"><glob pattern="*.snf"/></mime-type>
<mime-type type="application/x-font-ttf"><glob pattern="*.ttf"/><glob pattern="*.ttc"/><magic priority="40"><match value="0x00010000" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-font-type1"><glob pattern="*.pfa"/><glob pattern="*.pfb"/><magic priority="60"><match value="\x80\x01\xFF\xFF\x00\x00%!PS-AdobeFont" type="string" mask="0xFFFF0000FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF" offset="0"/><match value="%!PS-AdobeFont-1.0" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-font-adobe-metric"><glob pattern="*.afm"/><glob pattern="*.acfm"/><glob pattern="*.amfm"/><magic priority="40"><match value="StartFontMetrics" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-font-printer-metric"><glob pattern="*.pfm"/><magic priority="40"><match value="0x0001FFFF0000436f707972" type="string" offset="0" mask="0xFFFF0000FFFFFFFFFFFFFF"/></magic></mime-type>
<mime-type type="application/x-foxmail"><magic><match value="0x1010101010101011111111111153" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-futuresplash"><glob pattern="*.spl"/></mime-type>
<mime-type type="application/x-gnucash"><glob pattern="*.gnucash"/></mime-type>
<mime-type type="application/x-gnumeric"><alias type="application/x-Gnumeric-spreadsheet"/><magic priority="50"><match value="=&lt;gmr:Workbook" type="string" offset="39"/></magic><glob pattern="*.gnumeric"/></mime-type>
<mime-type type="application/x-grib"><magic priority="50"><match value="GRIB" type="string" offset="0"/></magic><glob pattern="*.grb"/><glob pattern="*.grb1"/><glob pattern="*.grb2"/></mime-type>
<mime-type type="application/gzip"><alias type="application/x-gzip"/><alias type="application/x-gunzip"/><alias type="application/gzipped"/><alias type="application/gzip-compressed"/><alias type="application/x-gzip-compressed"/><alias type="gzip/document"/><magic priority="45"><match value="\037\213" type="string" offset="0"/><match value="\x1f\x8b" type="string" offset="0"/></magic><glob pattern="*.gz"/><glob pattern="*.tgz"/><glob pattern="*-gz"/></mime-type>
<mime-type type="application/zstd"><magic priority="50"><match value="0xFD2FB528" type="little32" offset="0"/></magic><glob pattern="*.zst"/></mime-type>
<mime-type type="application/x-esri-layer"><sub-class-of type="application/x-tika-msoffice"/><glob pattern="*.lyr"/></mime-type>
<mime-type type="application/x-hdf"><magic priority="50"><match value="0x0e031301" type="big32" offset="0"/><match value="\211HDF\r\n\032" type="string" offset="0"/></magic><glob pattern="*.hdf"/><glob pattern="*.he5"/><glob pattern="*.h5"/></mime-type>
<mime-type type="application/x-hwp"><magic priority="50"><match value="HWP Document File V" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-hwp-v5"><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/hwp+zip"><sub-class-of type="application/zip"/><glob pattern="*.hwpx"/></mime-type>
<mime-type type="application/x-ibooks+zip"><sub-class-of type="application/epub+zip"/><magic priority="50"><match value="PK\003\004" type="string" offset="0"><match value="mimetypeapplication/x-ibooks+zip" type="string" offset="30"/></match></magic><glob pattern="*.ibooks"/></mime-type>
<mime-type type="application/x-idl-save-file"><magic priority="50"><match value="0x535200040000000A000004" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-internet-archive"><magic priority="60"><match value="filedesc://" type="string" offset="0"/></magic><glob pattern="*.arc"/></mime-type>
<mime-type type="application/x-isatab-investigation"><magic priority="50"><match value="ONTOLOGY SOURCE REFERENCE" type="string" offset="0"/></magic><glob pattern="i_*.txt"/></mime-type>
<mime-type type="application/x-isatab"><magic priority="50"><match value="Source Name" type="string" offset="1"/></magic><glob pattern="s_*.txt"/></mime-type>
<mime-type type="application/x-isatab-assay"><magic priority="50"><match value="Sample Name" type="string" offset="1"/></magic><glob pattern="a_*.txt"/></mime-type>
<mime-type type="application/x-iso9660-image"><magic priority="50"><match value="CD001" type="string" offset="32769"/><match value="CD001" type="string" offset="34817"/><match value="CD001" type="string" offset="36865"/></magic><glob pattern="*.iso"/></mime-type>
<mime-type type="application/x-itunes-bplist"><sub-class-of type="application/x-bplist"/></mime-type>
<mime-type type="application/x-itunes-ipa"><sub-class-of type="application/zip"/><glob pattern="*.ipa"/></mime-type>
<mime-type type="application/x-java-jnlp-file"><glob pattern="*.jnlp"/></mime-type>
<mime-type type="application/x-java-pack200"><glob pattern="*.pack"/></mime-type>
<mime-type type="application/x-jeol-jdf"><glob pattern="*.jdf"/><magic priority="50"><match value="JEOL.NMR" offset="0" type="string"/><match value="RMN.LOEJ" offset="0" type="string"/></magic></mime-type>
<mime-type type="application/x-jigdo"><magic priority="50"><match value="JigsawDownload template" offset="0"/></magic></mime-type>
<mime-type type="application/x-kdelnk"><magic priority="50"><match value="[KDE\ Desktop\ Entry]" type="string" offset="0"/><match value="#\ KDE\ Config\ File" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-latex"><magic priority="50"><match value="%\ -*-latex-*-" type="string" offset="0"/></magic><glob pattern="*.latex"/><sub-class-of type="application/x-tex"/></mime-type>
<mime-type type="application/x-lha"><magic priority="50"><match value="-lzs-" type="string" offset="2"/><match value="-lh\40-" type="string" offset="2"/><match value="-lhd-" type="string" offset="2"/><match value="-lh2-" type="string" offset="2"/><match value="-lh3-" type="string" offset="2"/><match value="-lh4-" type="string" offset="2"/><match value="-lh5-" type="string" offset="2"/><match value="-lh6-" type="string" offset="2"/><match value="-lh7-" type="string" offset="2"/></magic></mime-type>
<mime-type type="application/x-lharc"><magic priority="50"><match value="-lh0-" type="string" offset="2"/><match value="-lh1-" type="string" offset="2"/><match value="-lz4-" type="string" offset="2"/><match value="-lz5-" type="string" offset="2"/></magic></mime-type>
<mime-type type="application/x-lz4"><magic priority="60"><match value="0x184d2204" type="little32" offset="0"/><match value="0x184c2102" type="little32" offset="0"/></magic><glob pattern="*.lz4"/></mime-type>
<mime-type type="application/x-lzip"><magic priority="50"><match value="\x4c\x5a\x49\x50" type="string" offset="0"/></magic><glob pattern="*.lz"/></mime-type>
<mime-type type="application/x-lzma"><glob pattern="*.lzma"/></mime-type>
<mime-type type="application/x-mach-o"><magic priority="50"><match value="0xFEEDFACE" type="string" offset="0"/><match value="0xCEFAEDFE" type="string" offset="0"/><match value="0xFEEDFACF" type="string" offset="0"/><match value="0xCFFAEDFE" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-mach-o-object"><magic priority="55"><match value="0xFEEDFACE" type="string" offset="0"><match value="0x00000001" type="big32" offset="12"/></match><match value="0xCEFAEDFE" type="string" offset="0"><match value="0x00000001" type="little32" offset="12"/></match><match value="0xFEEDFACF" type="string" offset="0"><match value="0x00000001" type="big32" offset="12"/></match><match value="0xCFFAEDFE" offset="0"><match value="0x00000001" type="little32" offset="12"/></match></magic></mime-type>
<mime-type type="application/x-mach-o-executable"><magic priority="55"><match value="0xFEEDFACE" type="string" offset="0"><match value="0x00000002" type="big32" offset="12"/></match><match value="0xCEFAEDFE" type="string" offset="0"><match value="0x00000002" type="little32" offset="12"/></match><match value="0xFEEDFACF" type="string" offset="0"><match value="0x00000002" type="big32" offset="12"/></match><match value="0xCFFAEDFE" type="string" offset="0"><match value="0x00000002" type="little32" offset="12"/></match></magic></mime-type>
<mime-type type="application/x-mach-o-fvmlib"><magic priority="55"><match value="0xFEEDFACE" type="string" offset="0"><match value="0x00000003" type="big32" offset="12"/></match><match value="0xCEFAEDFE" type="string" offset="0"><match value="0x00000003" type="little32" offset="12"/></match><match value="0xFEEDFACF" type="string" offset="0"><match value="0x00000003" type="big32" offset="12"/></match><match value="0xCFFAEDFE" type="string" offset="0"><match value="0x00000003" type="little32" offset="12"/></match></magic></mime-type>
<mime-type type="application/x-mach-o-core"><magic priority="55"><match value="0xFEEDFACE" type="string" offset="0"><match value="0x00000004" type="big32" offset="12"/></match><match value="0xCEFAEDFE" type="string" offset="0"><match value="0x00000004" type="little32" offset="12"/></match><match value="0xFEEDFACF" type="string" offset="0"><match value="0x00000004" type="big32" offset="12"/></match><match value="0xCFFAEDFE" type="string" offset="0"><match value="0x00000004" type="little32" offset="12"/></match></magic></mime-type>
<mime-type type="application/x-mach-o-preload"><magic priority="55"><match value="0xFEEDFACE" type="string" offset="0"><match value="0x00000005" type="big32" offset="12"/></match><match value="0xCEFAEDFE" type="string" offset="0"><match value="0x00000005" type="little32" offset="12"/></match><match value="0xFEEDFACF" type="string" offset="0"><match value="0x00000005" type="big32" offset="12"/></match><match value="0xCFFAEDFE" type="string" offset="0"><match value="0x00000005" type="little32" offset="12"/></match></magic></mime-type>
<mime-type type="application/x-mach-o-dylib"><magic priority="55"><match value="0xFEEDFACE" type="string" offset="0"><match value="0x00000006" type="big32" offset="12"/></match><match value="0xCEFAEDFE" type="string" offset="0"><match value="0x00000006" type="little32" offset="12"/></match><match value="0xFEEDFACF" type="string" offset="0"><match value="0x00000006" type="big32" offset="12"/></match><match value="0xCFFAEDFE" type="string" offset="0"><match value="0x00000006" type="little32" offset="12"/></match></magic></mime-type>
<mime-type type="application/x-mach-o-dylinker"><magic priority="55"><match value="0xFEEDFACE" type="string" offset="0"><match value="0x00000007" type="big32" offset="12"/></match><match value="0xCEFAEDFE" type="string" offset="0"><match value="0x00000007" type="little32" offset="12"/></match><match value="0xFEEDFACF" type="string" offset="0"><match value="0x00000007" type="big32" offset="12"/></match><match value="0xCFFAEDFE" type="string" offset="0"><match value="0x00000007" type="little32" offset="12"/></match></magic></mime-type>
<mime-type type="application/x-mach-o-bundle"><magic priority="55"><match value="0xFEEDFACE" type="string" offset="0"><match value="0x00000008" type="big32" offset="12"/></match><match value="0xCEFAEDFE" type="string" offset="0"><match value="0x00000008" type="little32" offset="12"/></match><match value="0xFEEDFACF" type="string" offset="0"><match value="0x00000008" type="big32" offset="12"/></match><match value="0xCFFAEDFE" type="string" offset="0"><match value="0x00000008" type="little32" offset="12"/></match></magic></mime-type>
<mime-type type="application/x-mach-o-dylib-stub"><magic priority="55"><match value="0xFEEDFACE" type="string" offset="0"><match value="0x00000009" type="big32" offset="12"/></match><match value="0xCEFAEDFE" type="string" offset="0"><match value="0x00000009" type="little32" offset="12"/></match><match value="0xFEEDFACF" type="string" offset="0"><match value="0x00000009" type="big32" offset="12"/></match><match value="0xCFFAEDFE" type="string" offset="0"><match value="0x00000009" type="little32" offset="12"/></match></magic></mime-type>
<mime-type type="application/x-mach-o-dsym"><magic priority="55"><match value="0xFEEDFACE" type="string" offset="0"><match value="0x0000000A" type="big32" offset="12"/></match><match value="0xCEFAEDFE" type="string" offset="0"><match value="0x0000000A" type="little32" offset="12"/></match><match value="0xFEEDFACF" type="string" offset="0"><match value="0x0000000A" type="big32" offset="12"/></match><match value="0xCFFAEDFE" type="string" offset="0"><match value="0x0000000A" type="little32" offset="12"/></match></magic></mime-type>
<mime-type type="application/x-mach-o-kext-bundle"><magic priority="55"><match value="0xFEEDFACE" type="string" offset="0"><match value="0x0000000B" type="big32" offset="12"/></match><match value="0xCEFAEDFE" type="string" offset="0"><match value="0x0000000B" type="little32" offset="12"/></match><match value="0xFEEDFACF" type="string" offset="0"><match value="0x0000000B" type="big32" offset="12"/></match><match value="0xCFFAEDFE" type="string" offset="0"><match value="0x0000000B" type="little32" offset="12"/></match></magic></mime-type>
<mime-type type="application/x-memgraph"><sub-class-of type="application/x-bplist"/><glob pattern="*.memgraph"/></mime-type>
<mime-type type="application/x-mobipocket-ebook"><magic priority="60"><match value="BOOKMOBI" type="string" offset="0:60"/></magic><glob pattern="*.prc"/><glob pattern="*.mobi"/></mime-type>
<mime-type type="application/x-ms-application"><glob pattern="*.application"/></mime-type>
<mime-type type="application/x-ms-compress-szdd"><magic priority="50"><match value="0x535A444488F0273341" offset="0"/></magic></mime-type>
<mime-type type="application/x-ms-owner"><magic priority="80"><match value="(?s)^([\\x05-\\x0F])[\\x00\\x20-\\x7E]{10}.{43}\\1\x00" type="regex" offset="0"/></magic></mime-type>
<mime-type type="application/x-ms-nls"><magic priority="70"><match value="(?s)^\\x0D.{51}\\x0C\\x00\\x0D\\x00\\x0E" type="regex" offset="0"/><match value="(?s)^\\x44\\x43.\\x01" type="regex" offset="0"/></magic></mime-type>
<mime-type type="application/x-ms-wmd"><glob pattern="*.wmd"/></mime-type>
<mime-type type="application/x-ms-wmz"><sub-class-of type="application/gzip"/><glob pattern="*.wmz"/></mime-type>
<mime-type type="application/x-ms-xbap"><glob pattern="*.xbap"/></mime-type>
<mime-type type="application/x-msaccess"><glob pattern="*.accdb"/><glob pattern="*.mdb"/><magic priority="60"><match value="0x000100005374616e" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-msbinder"><glob pattern="*.obd"/></mime-type>
<mime-type type="application/x-mscardfile"><glob pattern="*.crd"/></mime-type>
<mime-type type="application/x-msclip"><glob pattern="*.clp"/></mime-type>
<mime-type type="application/x-msdownload"><glob pattern="*.dll"/><glob pattern="*.com"/><magic priority="50"><match value="MZ" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-ms-installer"><sub-class-of type="application/x-tika-msoffice"/><alias type="application/x-windows-installer"/><alias type="application/x-msi"/><glob pattern="*.msi"/><glob pattern="*.msp"/><glob pattern="*.mst"/></mime-type>
<mime-type type="application/x-msdownload;format=pe"><sub-class-of type="application/x-msdownload"/><magic priority="55"><match value="MZ" type="string" offset="0"><match value="PE\000\000" type="string" offset="128"/><match value="PE\000\000" type="string" offset="176"/><match value="PE\000\000" type="string" offset="208"/><match value="PE\000\000" type="string" offset="240"/></match></magic></mime-type>
<mime-type type="application/x-msdownload;format=pe32"><sub-class-of type="application/x-msdownload;format=pe"/><magic priority="60"><match value="PE\000\000" type="string" offset="128"><match value="0x014c" type="little16" offset="132"/></match><match value="PE\000\000" type="string" offset="240"><match value="0x014c" type="little16" offset="244"/></match></magic></mime-type>
<mime-type type="application/x-msdownload;format=pe64"><sub-class-of type="application/x-msdownload;format=pe"/><magic priority="60"><match value="PE\000\000" type="string" offset="128"><match value="0x8664" type="little16" offset="132"/></match><match value="PE\000\000" type="string" offset="240"><match value="0x8664" type="little16" offset="244"/></match></magic></mime-type>
<mime-type type="application/x-msdownload;format=pe-itanium"><sub-class-of type="application/x-msdownload;format=pe"/><magic priority="60"><match value="PE\000\000" type="string" offset="128"><match value="0x0200" type="little16" offset="132"/></match><match value="PE\000\000" type="string" offset="240"><match value="0x0200" type="little16" offset="244"/></match></magic></mime-type>
<mime-type type="application/x-msdownload;format=pe-armLE"><sub-class-of type="application/x-msdownload;format=pe"/><magic priority="60"><match value="pe\000\000" type="string" offset="128"><match value="0x01c0" type="little16" offset="132"/></match><match value="pe\000\000" type="string" offset="240"><match value="0x01c0" type="little16" offset="244"/></match></magic></mime-type>
<mime-type type="application/x-msdownload;format=pe-arm7"><sub-class-of type="application/x-msdownload;format=pe"/><magic priority="60"><match value="pe\000\000" type="string" offset="128"><match value="0x01c4" type="little16" offset="132"/></match><match value="pe\000\000" type="string" offset="240"><match value="0x01c4" type="little16" offset="244"/></match></magic></mime-type>
<mime-type type="application/x-msmediaview"><glob pattern="*.mvb"/><glob pattern="*.m13"/><glob pattern="*.m14"/></mime-type>
<mime-type type="application/x-msmoney"><glob pattern="*.mny"/><magic priority="60"><match value="0x000100004D534953414D204461746162617365" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-mspublisher"><glob pattern="*.pub"/><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/x-msschedule"><glob pattern="*.scd"/></mime-type>
<mime-type type="application/x-msterminal"><glob pattern="*.trm"/></mime-type>
<mime-type type="application/x-mswrite"><magic priority="50"><match value="0x31be0000" type="big32" offset="0"/><match value="0x32be0000" type="big32" offset="0"/></magic><glob pattern="*.wri"/></mime-type>
<mime-type type="application/x-mysql-table-definition"><magic priority="40"><match value="0xfe0107" type="string" offset="0"/><match value="0xfe0108" type="string" offset="0"/><match value="0xfe0109" type="string" offset="0"/><match value="0xfe010a" type="string" offset="0"/><match value="0xfe010b" type="string" offset="0"/><match value="0xfe010c" type="string" offset="0"/></magic><sub-class-of type="application/x-mysql-db"/></mime-type>
<mime-type type="application/x-mysql-misam-index"><magic priority="40"><match value="0xfefe03" type="string" offset="0"/><match value="0xfefe05" type="string" offset="0"/></magic><sub-class-of type="application/x-mysql-db"/></mime-type>
<mime-type type="application/x-mysql-misam-compressed-index"><glob pattern="*.MYI"/><magic priority="40"><match value="0xfefe06" type="string" offset="0"/><match value="0xfefe07" type="string" offset="0"/></magic><sub-class-of type="application/x-mysql-db"/></mime-type>
<mime-type type="application/x-mysql-misam-data"><glob pattern="*.MYD"/><sub-class-of type="application/x-mysql-db"/></mime-type>
<mime-type type="application/x-nesrom"><glob pattern="*.nes"/><magic priority="50"><match value="0x4E45531A" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-netcdf"><glob pattern="*.nc"/><glob pattern="*.cdf"/><magic priority="50"><match value="CDF\001" type="string" offset="0"/><match value="CDF\002" type="string" offset="0"/><match value="0x43444601" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-parquet"><glob pattern="*.parquet"/><magic priority="50"><match value="PAR1" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-pds"><magic><match value="PDS_VERSION_ID" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-pkcs12"><glob pattern="*.p12"/><glob pattern="*.pfx"/></mime-type>
<mime-type type="application/x-pkcs7-certificates"><glob pattern="*.p7b"/><glob pattern="*.spc"/></mime-type>
<mime-type type="application/x-pkcs7-certreqresp"><glob pattern="*.p7r"/></mime-type>
<mime-type type="application/x-prt"><glob pattern="*.prt"/><magic priority="50"><match value="0M3C" type="string" offset="8"/></magic></mime-type>
<mime-type type="application/x-quattro-pro"><glob pattern="*.wq1"/><glob pattern="*.wq2"/><glob pattern="*.wkq"/><glob pattern="*.qpw"/><glob pattern="*.wb1"/><glob pattern="*.wb2"/><glob pattern="*.wb3"/><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/x-quattro-pro;version=1-4"><sub-class-of type="application/x-quattro-pro"/><magic priority="50"><match value="0x000002002051" type="string" offset="0"/></magic><glob pattern="*.wq1"/><glob pattern="*.wkq"/></mime-type>
<mime-type type="application/x-quattro-pro;version=5"><sub-class-of type="application/x-quattro-pro"/><magic priority="50"><match value="0x000002002151" type="string" offset="0"/></magic><glob pattern="*.wq2"/><glob pattern="*.wkq"/></mime-type>
<mime-type type="application/x-quattro-pro;version=1+5"><sub-class-of type="application/x-quattro-pro"/><magic priority="50"><match value="0x000002000110" type="string" offset="0"/></magic><glob pattern="*.wb1"/></mime-type>
<mime-type type="application/x-quattro-pro;version=6"><sub-class-of type="application/x-quattro-pro"/><magic priority="50"><match value="0x000002000210" type="string" offset="0"/></magic><glob pattern="*.wb2"/></mime-type>
<mime-type type="application/xquery"><glob pattern="*.xq"/><glob pattern="*.xquery"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/x-rar-compressed"><alias type="application/x-rar"/><magic priority="50"><match value="Rar!" type="string" offset="0"/><match value="\x52\x61\x72\x21\x1a" type="string" offset="0"/></magic><glob pattern="*.rar"/></mime-type>
<mime-type type="application/x-rar-compressed;version=4"><magic priority="60"><match value="\x52\x61\x72\x21\x1a\x07\x00" type="string" offset="0"/></magic><sub-class-of type="application/x-rar-compressed"/></mime-type>
<mime-type type="application/x-rar-compressed;version=5"><magic priority="60"><match value="\x52\x61\x72\x21\x1a\x07\x01\x00" type="string" offset="0"/></magic><sub-class-of type="application/x-rar-compressed"/></mime-type>
<mime-type type="application/x-roxio-toast"><glob pattern="*.toast"/><sub-class-of type="application/x-iso9660-image"/></mime-type>
<mime-type type="application/x-rpm"><glob pattern="*.rpm"/><magic priority="50"><match value="\xed\xab\xee\xdb" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-sas"><glob pattern="*.sas"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/x-sas-program-data"><glob pattern="*.ss7"/><glob pattern="*.sas7bpgm"/></mime-type>
<mime-type type="application/x-sas-audit"><glob pattern="*.st7"/><glob pattern="*.sas7baud"/></mime-type>
<mime-type type="application/x-sas-data-v6"><glob pattern="*.sd2"/><magic priority="40"><match value="SAS     6." type="string" offset="0"/><match value="SAS     7." type="string" offset="0"/><match value="SAS     8.0" type="string" offset="0"/><match value="SAS     9.0" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-sas-data"><glob pattern="*.sd7"/><glob pattern="*.sas7bdat"/><magic priority="40"><match value="SAS FILE" type="string" offset="84"/></magic></mime-type>
<mime-type type="application/x-sas-view"><glob pattern="*.sv7"/><glob pattern="*.sas7bvew"/></mime-type>
<mime-type type="application/x-sas-data-index"><glob pattern="*.si7"/><glob pattern="*.sas7bndx"/></mime-type>
<mime-type type="application/x-sas-catalog"><glob pattern="*.sc7"/><glob pattern="*.sas7bcat"/></mime-type>
<mime-type type="application/x-sas-access"><glob pattern="*.sa7"/><glob pattern="*.sas7bacs"/></mime-type>
<mime-type type="application/x-sas-fdb"><glob pattern="*.sf7"/><glob pattern="*.sas7bfdb"/></mime-type>
<mime-type type="application/x-sas-mddb"><glob pattern="*.sm7"/><glob pattern="*.sas7bmdb"/></mime-type>
<mime-type type="application/x-sas-dmdb"><glob pattern="*.s7m"/><glob pattern="*.sas7bdmd"/></mime-type>
<mime-type type="application/x-sas-itemstor"><glob pattern="*.sr7"/><glob pattern="*.sas7bitm"/></mime-type>
<mime-type type="application/x-sas-utility"><glob pattern="*.su7"/><glob pattern="*.sas7butl"/></mime-type>
<mime-type type="application/x-sas-putility"><glob pattern="*.sp7"/><glob pattern="*.sas7bput"/></mime-type>
<mime-type type="application/x-sas-transport"><glob pattern="*.stx"/></mime-type>
<mime-type type="application/x-sas-backup"><glob pattern="*.sas7bbak"/></mime-type>
<mime-type type="application/x-sas-xport"><glob pattern="*.xpt"/><glob pattern="*.xport"/><magic priority="40"><match value="HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!" offset="0"/></magic></mime-type>
<mime-type type="application/x-spss-sav"><glob pattern="*.sav"/><magic priority="50"><match value="$FL2@(#)" offset="0"/></magic></mime-type>
<mime-type type="application/x-sc"><magic priority="50"><match value="Spreadsheet" type="string" offset="38"/></magic></mime-type>
<mime-type type="application/x-sh"><magic priority="50"><match value="#!/" type="string" offset="0"/><match value="#!\ /" type="string" offset="0"/><match value="#!\t/" type="string" offset="0"/><match value='eval "exec' type="string" offset="0"/></magic><glob pattern="*.sh"/><glob pattern="*.bash"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/x-shar"><glob pattern="*.shar"/></mime-type>
<mime-type type="application/x-shapefile"><magic priority="60"><match value="0x0000270a" type="big32" offset="0"/></magic><glob pattern="*.shp"/></mime-type>
<mime-type type="application/x-shockwave-flash"><magic priority="50"><match value="FWS" type="string" offset="0"/><match value="CWS" type="string" offset="0"/></magic><glob pattern="*.swf"/></mime-type>
<mime-type type="application/x-sibelius"><magic priority="50"><match value="\x0FSIBELIUS" type="string" offset="0"/></magic><glob pattern="*.sib"/></mime-type>
<mime-type type="application/x-silverlight-app"><glob pattern="*.xap"/></mime-type>
<mime-type type="application/x-snappy-framed"><magic priority="50"><match value="sNaPpY" type="string" offset="0"/></magic><glob pattern="*.sz"/></mime-type>
<mime-type type="application/x-sfdu"><sub-class-of type="text/plain"/><glob pattern="*.sfdu"/></mime-type>
<mime-type type="application/x-spectrum-tzx"><magic priority="50"><match value="ZXTape!\x1a" type="string" offset="0"/></magic><glob pattern="*.tzx"/></mime-type>
<mime-type type="application/x-sqlite3"><magic priority="50"><match value="SQLite format 3\x00" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-geopackage"><magic priority="60"><match value="SQLite format 3\x00" type="string" offset="0"><match value="0x47504b47" type="string" offset="68"/></match></magic><glob pattern="*.gpkg"/><sub-class-of type="application/x-sqlite3"/></mime-type>
<mime-type type="application/x-geopackage; version=1.1Or1.0"><magic priority="60"><match value="SQLite format 3\x00" type="string" offset="0"><match value="0x47503130" type="string" offset="68"/></match></magic><glob pattern="*.gpkg"/><sub-class-of type="application/x-sqlite3"/></mime-type>
<mime-type type="application/x-fossil-checkout"><magic priority="60"><match value="SQLite format 3\x00" type="string" offset="0"><match value="0x0f055112" type="string" offset="68"/></match></magic><sub-class-of type="application/x-sqlite3"/></mime-type>
<mime-type type="application/x-fossil-checkout"><magic priority="60"><match value="SQLite format 3\x00" type="string" offset="0"><match value="0x0f055112" type="string" offset="68"/></match></magic><sub-class-of type="application/x-sqlite3"/></mime-type>
<mime-type type="application/x-fossil-global-conf"><magic priority="60"><match value="SQLite format 3\x00" type="string" offset="0"><match value="0x0f055113" type="string" offset="68"/></match></magic><sub-class-of type="application/x-sqlite3"/></mime-type>
<mime-type type="application/x-fossil-repository"><magic priority="60"><match value="SQLite format 3\x00" type="string" offset="0"><match value="0x0f055111" type="string" offset="68"/></match></magic><sub-class-of type="application/x-sqlite3"/></mime-type>
<mime-type type="application/x-bentley-besqlite"><magic priority="60"><match value="SQLite format 3\x00" type="string" offset="0"><match value="0x42654462" type="string" offset="68"/></match></magic><sub-class-of type="application/x-sqlite3"/></mime-type>
<mime-type type="application/x-bentley-localization"><magic priority="60"><match value="SQLite format 3\x00" type="string" offset="0"><match value="0x42654c6e" type="string" offset="68"/></match></magic><sub-class-of type="application/x-sqlite3"/></mime-type>
<mime-type type="application/x-monotone-source-repo"><magic priority="60"><match value="SQLite format 3\x00" type="string" offset="0"><match value="0x5f4d544e" type="string" offset="68"/></match></magic><sub-class-of type="application/x-sqlite3"/></mime-type>
<mime-type type="application/x-esri-spatially-enabled-db"><magic priority="60"><match value="SQLite format 3\x00" type="string" offset="0"><match value="0x45737269" type="string" offset="68"/></match></magic><sub-class-of type="application/x-sqlite3"/></mime-type>
<mime-type type="application/x-mbtiles"><magic priority="60"><match value="SQLite format 3\x00" type="string" offset="0"><match value="0x4d504258" type="string" offset="68"/></match></magic><sub-class-of type="application/x-sqlite3"/></mime-type>
<mime-type type="application/x-texnicard"><magic priority="60"><match value="SQLite format 3\x00" type="string" offset="0"><match value="0x6a035744" type="string" offset="68"/></match></magic><sub-class-of type="application/x-sqlite3"/></mime-type>
<mime-type type="application/x-stata-do"><glob pattern="*.do"/></mime-type>
<mime-type type="application/x-stata-dta"><root-XML localName="stata_dta"/><magic priority="50"><match value="&lt;stata_dta&gt;&lt;header&gt;&lt;release&gt;" type="string" offset="0"/></magic><magic priority="40"><match value="&lt;stata_dta&gt;" type="string" offset="0"/></magic><glob pattern="*.dta"/></mime-type>
<mime-type type="application/x-stata-dta;version=14"><sub-class-of type="application/x-stata-dta"/><magic priority="60"><match value="&lt;stata_dta&gt;&lt;header&gt;&lt;release&gt;118&lt;/release&gt;" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-stata-dta;version=13"><sub-class-of type="application/x-stata-dta"/><magic priority="60"><match value="&lt;stata_dta&gt;&lt;header&gt;&lt;release&gt;117&lt;/release&gt;" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-stata-dta;version=12"><sub-class-of type="application/x-stata-dta"/><magic priority="60"><match value="&lt;stata_dta&gt;&lt;header&gt;&lt;release&gt;115&lt;/release&gt;" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-stata-dta;version=10"><sub-class-of type="application/x-stata-dta"/><magic priority="60"><match value="&lt;stata_dta&gt;&lt;header&gt;&lt;release&gt;114&lt;/release&gt;" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-stata-dta;version=8"><sub-class-of type="application/x-stata-dta"/><magic priority="60"><match value="&lt;stata_dta&gt;&lt;header&gt;&lt;release&gt;113&lt;/release&gt;" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-stuffit"><magic priority="50"><match value="StuffIt" type="string" offset="0"/></magic><glob pattern="*.sit"/></mime-type>
<mime-type type="application/x-stuffitx"><glob pattern="*.sitx"/></mime-type>
<mime-type type="application/x-sv4cpio"><glob pattern="*.sv4cpio"/></mime-type>
<mime-type type="application/x-sv4crc"><glob pattern="*.sv4crc"/></mime-type>
<mime-type type="application/x-tar"><magic priority="40"><match value="ustar\0" type="string" offset="257"/></magic><glob pattern="*.tar"/></mime-type>
<mime-type type="application/x-tex"><alias type="text/x-tex"/><magic priority="50"><match value="\\input" type="string" offset="0"/><match value="\\section" type="string" offset="0"/><match value="\\setlength" type="string" offset="0"/><match value="\\documentstyle" type="string" offset="0"/><match value="\\chapter" type="string" offset="0"/><match value="\\documentclass" type="string" offset="0"/><match value="\\relax" type="string" offset="0"/><match value="\\contentsline" type="string" offset="0"/></magic><glob pattern="*.tex"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/x-tex-tfm"><glob pattern="*.tfm"/></mime-type>
<mime-type type="application/x-texinfo"><alias type="text/x-texinfo"/><magic priority="50"><match value="\\input\ texinfo" type="string" offset="0"/></magic><glob pattern="*.texinfo"/><glob pattern="*.texi"/></mime-type>
<mime-type type="application/x-tex-virtual-font"><magic priority="50"><match value="0xF7CA" type="string" offset="0"><match value="0xF300" type="string" offset="11"><match value="0x0010" type="string" offset="17"/></match></match></magic><glob pattern="*.vf"/></mime-type>
<mime-type type="application/x-touhou"><magic priority="50"><match value="0x7431" type="string" offset="0"><match value="[\x72|\x33|\x36|\x35]" type="regex" offset="3"><match value="0x00000000000000" offset="5"/></match></match></magic></mime-type>
<mime-type type="application/x-tika-msoffice"><magic priority="40"><match value="0xd0cf11e0a1b11ae1" type="string" offset="0:8"/></magic></mime-type>
<mime-type type="application/x-tika-msoffice-embedded"><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/x-tika-msoffice-embedded;format=ole10_native"><sub-class-of type="application/x-tika-msoffice-embedded"/></mime-type>
<mime-type type="application/x-tika-msoffice-embedded;format=comp_obj"><sub-class-of type="application/x-tika-msoffice-embedded"/></mime-type>
<mime-type type="application/x-tika-msworks-spreadsheet"><glob pattern="*.xlr"/><sub-class-of type="application/vnd.ms-excel"/><magic priority="60"><match value="0xd0cf11e0a1b11ae1" type="string" offset="0:8"><match value="W\x00k\x00s\x00S\x00S\x00W\x00o\x00r\x00k\x00B\x00o\x00o\x00k" type="string" offset="1152:4096"/></match></magic></mime-type>
<mime-type type="application/x-tika-ooxml"><sub-class-of type="application/zip"/><magic priority="50"><match value="PK\003\004" type="string" offset="0"><match value="[Content_Types].xml" type="string" offset="30"/><match value="_rels/.rels" type="string" offset="30"/></match></magic></mime-type>
<mime-type type="application/x-tika-ooxml-protected"><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/x-tika-visio-ooxml"><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="application/x-tika-staroffice"><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="application/x-uc2-compressed"><magic priority="50"><match value="UC2\x1a" type="string" offset="0"/></magic><glob pattern="*.uc2"/></mime-type>
<mime-type type="application/x-ustar"><glob pattern="*.ustar"/></mime-type>
<mime-type type="application/x-vhd"><magic priority="50"><match value="conectix" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-vmdk"><glob pattern="*.vmdk"/></mime-type>
<mime-type type="application/x-wais-source"><glob pattern="*.src"/></mime-type>
<mime-type type="application/x-webarchive"><sub-class-of type="application/x-bplist"/><glob pattern="*.webarchive"/></mime-type>
<mime-type type="application/x-x509-cert"><alias type="application/x-x509-ca-cert"/><alias type="application/x-x509-user-cert"/><glob pattern="*.crt"/></mime-type>
<mime-type type="application/x-x509-cert;format=pem"><sub-class-of type="application/x-x509-cert"/><glob pattern="*.pem"/><magic priority="50"><match value="-----BEGIN CERTIFICATE-----" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-x509-cert;format=der"><sub-class-of type="application/x-x509-cert"/><glob pattern="*.der"/><magic priority="50"><match value="0x3080" type="string" mask="0xFFF8" offset="0"><match value="0x300d06092a864886f70d01010b0500" type="string" mask="0xFFFFFFFFFFFFFFFFFFFFFFFF00FFFF" offset="10:50"/><match value="0x300b0609608648016503040301" type="string" mask="0xFFFFFFFFFFFFFFFFFFFFFFFF00" offset="10:50"/><match value="0x300a06082a8648ce3d040301" type="string" mask="0xFFFFFFFFFFFFFFFFFFFFFF00" offset="10:50"/></match></magic></mime-type>
<mime-type type="application/x-x509-key;format=pem"><sub-class-of type="application/x-x509-key"/><magic priority="50"><match value="-----BEGIN PRIVATE KEY-----" type="string" offset="0"/><match value="-----BEGIN PUBLIC KEY-----" type="string" offset="0"/><match value="-----BEGIN KEY-----" type="string" offset="0"/><match value="-----BEGIN RSA KEY-----" type="string" offset="0"/><match value="-----BEGIN RSA PRIVATE KEY-----" type="string" offset="0"/><match value="-----BEGIN DSA KEY-----" type="string" offset="0"/><match value="-----BEGIN DSA PRIVATE KEY-----" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-x509-key;format=der"><sub-class-of type="application/x-x509-key"/><magic priority="40"><match value="0x3080020100" type="string" mask="0xFFFFFFFFFC" offset="0"/><match value="0x3081FF020100" type="string" mask="0xFFFF00FFFFFC" offset="0"/><match value="0x3082FFFF020100" type="string" mask="0xFFFF0000FFFFFC" offset="0"/></magic></mime-type>
<mime-type type="application/x-x509-dsa-parameters"><magic priority="50"><match value="-----BEGIN DSA PARAMETERS-----" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-x509-ec-parameters"><magic priority="50"><match value="-----BEGIN EC PARAMETERS-----" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-java-keystore"><magic priority="50"><match value="0xfeedfeed" type="string" offset="0:4"/></magic><glob pattern="*.jks"/></mime-type>
<mime-type type="application/x-xfig"><glob pattern="*.fig"/></mime-type>
<mime-type type="application/x-xpinstall"><glob pattern="*.xpi"/></mime-type>
<mime-type type="application/x-xmind"><sub-class-of type="application/zip"/><glob pattern="*.xmind"/></mime-type>
<mime-type type="application/x-xz"><glob pattern="*.xz"/><magic priority="50"><match value="\3757zXZ\000" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-zim"><magic priority="50"><match value="0x5A494D04" offset="0"/></magic></mime-type>
<mime-type type="application/x-zoo"><magic priority="50"><match value="0xfdc4a7dc" type="little32" offset="20"/></magic><glob pattern="*.zoo"/></mime-type>
<mime-type type="application/xenc+xml"><glob pattern="*.xenc"/></mime-type>
<mime-type type="application/xhtml+xml"><magic priority="40"><match value="&lt;html xmlns=" type="string" offset="0:8192"/></magic><root-XML namespaceURI="http://www.w3.org/1999/xhtml" localName="html"/><glob pattern="*.xhtml"/><glob pattern="*.xhtml2"/><glob pattern="*.xht"/></mime-type>
<mime-type type="application/xml"><alias type="text/xml"/><alias type="application/x-xml"/><magic priority="50"><match value="&lt;?xml" type="string" offset="0"/><match value="&lt;?XML" type="string" offset="0"/><match value="0xEFBBBF3C3F786D6C" type="string" offset="0"/><match value="0xFFFE3C003F0078006D006C00" type="string" offset="0"/><match value="0xFEFF003C003F0078006D006C" type="string" offset="0"/></magic><magic priority="30"><match value="&lt;!--" type="string" offset="0"/></magic><glob pattern="*.xml"/><glob pattern="*.xsl"/><glob pattern="*.xsd"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/xml-dtd"><sub-class-of type="text/plain"/><alias type="text/x-dtd"/><glob pattern="*.dtd"/></mime-type>
<mime-type type="application/xml-external-parsed-entity"><alias type="text/xml-external-parsed-entity"/></mime-type>
<mime-type type="application/xop+xml"><glob pattern="*.xop"/></mime-type>
<mime-type type="application/xslfo+xml"><alias type="text/xsl"/><root-XML localName="root" namespaceURI="http://www.w3.org/1999/XSL/Format"/><glob pattern="*.xslfo"/><glob pattern="*.fo"/></mime-type>
<mime-type type="application/xslt+xml"><alias type="text/xsl"/><root-XML localName="stylesheet" namespaceURI="http://www.w3.org/1999/XSL/Transform"/><glob pattern="*.xslt"/></mime-type>
<mime-type type="application/xspf+xml"><root-XML localName="playlist" namespaceURI="http://xspf.org/ns/0/"/><glob pattern="*.xspf"/></mime-type>
<mime-type type="application/xv+xml"><glob pattern="*.mxml"/><glob pattern="*.xhvml"/><glob pattern="*.xvml"/><glob pattern="*.xvm"/></mime-type>
<mime-type type="application/zip"><alias type="application/x-zip-compressed"/><magic priority="50"><match value="PK\003\004" type="string" offset="0"/><match value="PK\005\006" type="string" offset="0"/><match value="PK\x07\x08" type="string" offset="0"/></magic><glob pattern="*.zip"/><glob pattern="*.zipx"/></mime-type>
<mime-type type="application/zlib"><alias type="application/x-deflate"/><magic priority="45"><match value="\x78\x01" type="string" offset="0"/><match value="\x78\x5e" type="string" offset="0"/><match value="\x78\x9c" type="string" offset="0"/><match value="\x78\xda" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/x-7z-compressed"><magic priority="50"><match value="7z" type="string" offset="0:1"><match value="0xBCAF271C" type="string" offset="2:5"/></match></magic><glob pattern="*.7z"/></mime-type>
<mime-type type="audio/ac3"><magic priority="40"><match value="0x0b77" type="string" offset="0"/></magic><magic priority="50"><match value="0x0b77" type="string" offset="0"><match value="0x00" type="string" mask="0xF8" offset="5"/><match value="0x08" type="string" mask="0xF8" offset="5"/><match value="0x10" type="string" mask="0xF8" offset="5"/><match value="0x18" type="string" mask="0xF8" offset="5"/><match value="0x20" type="string" mask="0xF8" offset="5"/><match value="0x28" type="string" mask="0xF8" offset="5"/><match value="0x30" type="string" mask="0xF8" offset="5"/><match value="0x38" type="string" mask="0xF8" offset="5"/><match value="0x40" type="string" mask="0xF8" offset="5"/></match></magic><glob pattern="*.ac3"/></mime-type>
<mime-type type="audio/eac3"><magic priority="50"><match value="0x0b77" type="string" offset="0"><match value="0x58" type="string" mask="0xF8" offset="5"/><match value="0x60" type="string" mask="0xF8" offset="5"/><match value="0x68" type="string" mask="0xF8" offset="5"/><match value="0x70" type="string" mask="0xF8" offset="5"/><match value="0x78" type="string" mask="0xF8" offset="5"/><match value="0x80" type="string" mask="0xF8" offset="5"/></match></magic><sub-class-of type="audio/ac3"/></mime-type>
<mime-type type="audio/adpcm"><glob pattern="*.adp"/></mime-type>
<mime-type type="audio/amr"><glob pattern="*.amr"/><magic priority="40"><match value="#!AMR\n" type="string" offset="0"/><match value="#!AMR" type="string" offset="0"/></magic></mime-type>
<mime-type type="audio/amr-wb"><sub-class-of type="audio/amr"/><magic priority="50"><match value="#!AMR-WB\n" type="string" offset="0"/></magic></mime-type>
<mime-type type="audio/amr-wb+"><sub-class-of type="audio/amr"/></mime-type>
<mime-type type="audio/basic"><magic priority="20"><match value=".snd" type="string" offset="0"><match value="1" type="big32" offset="12"/><match value="2" type="big32" offset="12"/><match value="3" type="big32" offset="12"/><match value="4" type="big32" offset="12"/><match value="5" type="big32" offset="12"/><match value="6" type="big32" offset="12"/><match value="7" type="big32" offset="12"/></match><match offset="0" type="string" value="\x2e\x73\x6e\x64\x00\x00\x00"/></magic><glob pattern="*.au"/><glob pattern="*.snd"/></mime-type>
<mime-type type="audio/midi"><magic priority="20"><match type="string" value="MThd" offset="0"/></magic><glob pattern="*.mid"/><glob pattern="*.midi"/><glob pattern="*.kar"/><glob pattern="*.rmi"/></mime-type>
<mime-type type="audio/mp4"><alias type="audio/x-m4a"/><alias type="audio/x-mp4a"/><magic priority="60"><match value="ftypM4A " type="string" offset="4"/><match value="ftypM4B " type="string" offset="4"/><match value="ftypF4A " type="string" offset="4"/><match value="ftypF4B " type="string" offset="4"/></magic><glob pattern="*.mp4a"/><glob pattern="*.m4a"/><glob pattern="*.m4b"/><sub-class-of type="video/mp4"/></mime-type>
<mime-type type="audio/mpeg"><alias type="audio/x-mpeg"/><magic priority="20"><match value="0xfff2" type="string" offset="0"/><match value="0xfff3" type="string" offset="0"/><match value="0xfff4" type="string" offset="0"/><match value="0xfff5" type="string" offset="0"/><match value="0xfff6" type="string" offset="0"/><match value="0xfff7" type="string" offset="0"/><match value="0xfffa" type="string" offset="0"/><match value="0xfffb" type="string" offset="0"/><match value="0xfffc" type="string" offset="0"/><match value="0xfffd" type="string" offset="0"/><match value="0xffe3" type="string" offset="0"/><match value="0xffff" type="string" offset="0"/><match value="ID3" type="string" offset="0"/><match value="(?:\\x0D\\x0A|\\x00{1,1024})(?:\\xff[\\xe3\\xf2\\xf3\\xf4\\xf5\\xf6\\xf7\\xf8\\xf9\\xfa\\xfb\\xfc\\xfd\\xfe\\xff]|ID3)" type="regex" offset="0"/></magic><glob pattern="*.mpga"/><glob pattern="*.mp2"/><glob pattern="*.mp2a"/><glob pattern="*.mp3"/><glob pattern="*.m2a"/><glob pattern="*.m3a"/></mime-type>
<mime-type type="audio/ogg"><glob pattern="*.oga"/><sub-class-of type="application/ogg"/></mime-type>
<mime-type type="audio/vorbis"><alias type="application/x-ogg"/><magic priority="60"><match value="OggS\000.......................\001vorbis" type="string" mask="0xFFFFFFFF00000000000000000000000000000000000000000000000000FFFFFFFFFFFF" offset="0"/></magic><glob pattern="*.ogg"/><sub-class-of type="audio/ogg"/></mime-type>
<mime-type type="audio/x-psf"><magic priority="50"><match value="PSF" type="string" offset="0"><match value="\x01" type="string" offset="3"/><match value="\x02" type="string" offset="3"/><match value="\x11" type="string" offset="3"/><match value="\x12" type="string" offset="3"/><match value="\x13" type="string" offset="3"/><match value="\x21" type="string" offset="3"/><match value="\x22" type="string" offset="3"/><match value="\x23" type="string" offset="3"/><match value="\x41" type="string" offset="3"/></match></magic><glob pattern="*.psf1"/><glob pattern="*.psflib"/><glob pattern="*.minipsf"/><glob pattern="*.minipsf1"/><glob pattern="*.gslib"/><glob pattern="*.minigsf"/></mime-type>
<mime-type type="audio/x-sap"><magic priority="50"><match value="SAP\r\n" type="string" offset="0"/></magic><glob pattern="*.sap"/></mime-type>
<mime-type type="audio/x-oggflac"><alias type="audio/x-ogg-flac"/><magic priority="60"><match value="OggS\000.......................FLAC" type="string" mask="0xFFFFFFFF00000000000000000000000000000000000000000000000000FFFFFF" offset="0"/></magic><sub-class-of type="audio/ogg"/></mime-type>
<mime-type type="audio/x-oggpcm"><alias type="audio/x-ogg-pcm"/><magic priority="60"><match value="OggS\000.......................PCM     " type="string" mask="0xFFFFFFFF00000000000000000000000000000000000000000000000000FFFFFFFFFFFFFFFF" offset="0"/></magic><sub-class-of type="audio/ogg"/></mime-type>
<mime-type type="audio/opus"><magic priority="60"><match value="OggS\000.......................OpusHead" type="string" mask="0xFFFFFFFF00000000000000000000000000000000000000000000000000FFFFFFFFFFFFFFFF" offset="0"/></magic><glob pattern="*.opus"/><sub-class-of type="audio/ogg"/></mime-type>
<mime-type type="audio/speex"><alias type="application/x-speex"/><magic priority="60"><match value="OggS\000.......................Speex   " type="string" mask="0xFFFFFFFF00000000000000000000000000000000000000000000000000FFFFFFFFFFFFFFFF" offset="0"/></magic><glob pattern="*.spx"/><sub-class-of type="audio/ogg"/></mime-type>
<mime-type type="audio/prs.sid"><magic priority="50"><match value="PSID" type="string" offset="0"/></magic></mime-type>
<mime-type type="audio/vnd.adobe.soundbooth"><glob pattern="*.asnd"/></mime-type>
<mime-type type="audio/vnd.digital-winds"><glob pattern="*.eol"/></mime-type>
<mime-type type="audio/vnd.dts"><glob pattern="*.dts"/></mime-type>
<mime-type type="audio/vnd.dts.hd"><glob pattern="*.dtshd"/></mime-type>
<mime-type type="audio/vnd.lucent.voice"><glob pattern="*.lvp"/></mime-type>
<mime-type type="audio/vnd.ms-playready.media.pya"><glob pattern="*.pya"/></mime-type>
<mime-type type="audio/vnd.nuera.ecelp4800"><glob pattern="*.ecelp4800"/></mime-type>
<mime-type type="audio/vnd.nuera.ecelp7470"><glob pattern="*.ecelp7470"/></mime-type>
<mime-type type="audio/vnd.nuera.ecelp9600"><glob pattern="*.ecelp9600"/></mime-type>
<mime-type type="audio/x-aac"><alias type="audio/aac"/><glob pattern="*.aac"/><magic priority="30"><match type="regex" value="\\xFF(\\xF0|\\xF1|\\xF8|\\xF9)(\\x40|\\x41|\\x44|\\x45|\\x48|\\x49|\\x4C|\\x4D|\\x50|\\x51|\\x54|\\x55|\\x58|\\x59|\\x5C|\\x5D|\\x60|\\x61|\\x64|\\x65|\\x68|\\x69|\\x6C|\\x6D|\\x70|\\x71|\\x80|\\x81|\\x84|\\x85|\\x88|\\x89|\\x8C|\\x8D|\\x90|\\x91|\\x94|\\x95|\\x98|\\x99|\\x9C|\\x9D|\\xA0|\\xA1|\\xA4|\\xA5|\\xA8|\\xA9|\\xAC|\\xAD|\\xB0|\\xB1)(\\x00|\\x01|\\x20|\\x40|\\x41|\\x60|\\x80|\\x81|\\x60|\\xA0|\\xC0|\\xC1|\\xE0)" offset="0"/></magic><magic priority="40"><match value="ID3" type="string" offset="0"><match type="regex" value="\\xFF(\\xF0|\\xF1|\\xF8|\\xF9)(\\x40|\\x41|\\x44|\\x45|\\x48|\\x49|\\x4C|\\x4D|\\x50|\\x51|\\x54|\\x55|\\x58|\\x59|\\x5C|\\x5D|\\x60|\\x61|\\x64|\\x65|\\x68|\\x69|\\x6C|\\x6D|\\x70|\\x71|\\x80|\\x81|\\x84|\\x85|\\x88|\\x89|\\x8C|\\x8D|\\x90|\\x91|\\x94|\\x95|\\x98|\\x99|\\x9C|\\x9D|\\xA0|\\xA1|\\xA4|\\xA5|\\xA8|\\xA9|\\xAC|\\xAD|\\xB0|\\xB1)(\\x00|\\x01|\\x20|\\x40|\\x41|\\x60|\\x80|\\x81|\\x60|\\xA0|\\xC0|\\xC1|\\xE0)" offset="512:2048"/></match></magic></mime-type>
<mime-type type="audio/x-adpcm"><magic priority="20"><match value=".snd" type="string" offset="0"><match value="23" type="big32" offset="12"/></match></magic></mime-type>
<mime-type type="audio/x-aiff"><alias type="audio/aiff"/><magic priority="20"><match value="FORM....AIFF" type="string" offset="0" mask="0xFFFFFFFF00000000FFFFFFFF"/><match value="FORM....AIFC" type="string" offset="0" mask="0xFFFFFFFF00000000FFFFFFFF"/><match value="FORM....8SVX" type="string" offset="0" mask="0xFFFFFFFF00000000FFFFFFFF"/><match offset="0" type="string" value="\x46\x4f\x52\x4d\x00"/></magic><glob pattern="*.aif"/><glob pattern="*.aiff"/><glob pattern="*.aifc"/></mime-type>
<mime-type type="audio/x-caf"><magic priority="60"><match value="caff\000\000" type="string" offset="0"/><match value="caff\000\001" type="string" offset="0"/><match value="caff\000\002" type="string" offset="0"/><match value="caff\100\000" type="string" offset="0"/><match value="caff\200\000" type="string" offset="0"/></magic><glob pattern="*.caf"/></mime-type>
<mime-type type="audio/x-dec-basic"><magic priority="20"><match value="0x0064732E" type="big32" offset="0"><match value="1" type="big32" offset="12"/><match value="2" type="big32" offset="12"/><match value="3" type="big32" offset="12"/><match value="4" type="big32" offset="12"/><match value="5" type="big32" offset="12"/><match value="6" type="big32" offset="12"/><match value="7" type="big32" offset="12"/></match></magic></mime-type>
<mime-type type="audio/x-dec-adpcm"><magic priority="20"><match value="0x0064732E" type="big32" offset="0"><match value="23" type="big32" offset="12"/></match></magic></mime-type>
<mime-type type="audio/x-flac"><alias type="audio/flac"/><magic priority="50"><match value="fLaC" type="string" offset="0"/></magic><glob pattern="*.flac"/></mime-type>
<mime-type type="audio/x-mod"><magic priority="50"><match value="Extended\ Module:" type="string" offset="0"/><match value="BMOD2STM" type="string" offset="21"/><match value="M.K." type="string" offset="1080"/><match value="M!K!" type="string" offset="1080"/><match value="FLT4" type="string" offset="1080"/><match value="FLT8" type="string" offset="1080"/><match value="4CHN" type="string" offset="1080"/><match value="6CHN" type="string" offset="1080"/><match value="8CHN" type="string" offset="1080"/><match value="CD81" type="string" offset="1080"/><match value="OKTA" type="string" offset="1080"/><match value="16CN" type="string" offset="1080"/><match value="32CN" type="string" offset="1080"/><match value="IMPM" type="string" offset="0"/></magic><glob pattern="*.mod"/></mime-type>
<mime-type type="audio/x-mpegurl"><magic priority="50"><match offset="0" type="string" value="\x23\x45\x58\x54\x4d\x33\x55\x0d\x0a"/></magic><glob pattern="*.m3u"/></mime-type>
<mime-type type="audio/x-ms-wax"><glob pattern="*.wax"/></mime-type>
<mime-type type="audio/x-ms-wma"><sub-class-of type="video/x-ms-asf"/><glob pattern="*.wma"/><magic priority="50"><match value="Windows Media Audio" type="unicodeLE" offset="0:8192"/></magic></mime-type>
<mime-type type="audio/x-pn-realaudio"><alias type="audio/x-realaudio"/><magic priority="50"><match value="0x2e7261fd" type="big32" offset="0"/></magic><glob pattern="*.ram"/><glob pattern="*.ra"/></mime-type>
<mime-type type="audio/x-pn-realaudio-plugin"><glob pattern="*.rmp"/></mime-type>
<mime-type type="audio/vnd.wave"><alias type="audio/x-wav"/><alias type="audio/wave"/><alias type="audio/wav"/><magic priority="20"><match value="RIFF....WAVE" type="string" offset="0" mask="0xFFFFFFFF00000000FFFFFFFF"/></magic><glob pattern="*.wav"/></mime-type>
<mime-type type="chemical/x-cdx"><magic priority="50"><match value="VjCD0100" type="string" offset="0"/></magic><glob pattern="*.cdx"/></mime-type>
<mime-type type="chemical/x-cif"><glob pattern="*.cif"/></mime-type>
<mime-type type="chemical/x-cmdf"><glob pattern="*.cmdf"/></mime-type>
<mime-type type="chemical/x-cml"><glob pattern="*.cml"/></mime-type>
<mime-type type="chemical/x-csml"><glob pattern="*.csml"/></mime-type>
<mime-type type="chemical/x-pdb"><glob pattern="*.pdb"/></mime-type>
<mime-type type="chemical/x-xyz"><glob pattern="*.xyz"/></mime-type>
<mime-type type="image/x-3ds"><magic priority="50"><match value="MM" type="string" offset="0"><match value="\x02\x00\x0A\x00\x00\x00" type="string" offset="6"><match value="==" type="string" offset="16"/></match></match></magic><glob pattern="*.3ds"/></mime-type>
<mime-type type="image/aces"><magic priority="50"><match value="0x762F310102000000" type="string" offset="0"/><match value="0x762F310102040000" type="string" offset="0"/></magic><glob pattern="*.exr"/></mime-type>
<mime-type type="image/x-os2-graphics; charset=binary"><magic priority="50"><match value="BA" type="string" offset="0"><match value="BM" type="string" offset="14"/><match value="CI" type="string" offset="14"/><match value="IC" type="string" offset="14"/><match value="CP" type="string" offset="14"/><match value="PT" type="string" offset="14"/></match></magic></mime-type>
<mime-type type="image/bmp"><alias type="image/x-bmp"/><alias type="image/x-ms-bmp"/><magic priority="50"><match value="BM" type="string" offset="0"><match value="0x0100" type="string" offset="26"><match value="0x0000" type="string" offset="28"/><match value="0x0100" type="string" offset="28"/><match value="0x0400" type="string" offset="28"/><match value="0x0800" type="string" offset="28"/><match value="0x1000" type="string" offset="28"/><match value="0x1800" type="string" offset="28"/><match value="0x2000" type="string" offset="28"/></match></match></magic><glob pattern="*.bmp"/><glob pattern="*.dib"/></mime-type>
<mime-type type="image/x-bpg"><magic priority="50"><match value="0x425047FB" type="string" offset="0"/></magic><glob pattern="*.bpg"/></mime-type>
<mime-type type="image/cgm"><magic priority="50"><match value="BEGMF" type="string" offset="0"/><match value="0x0020" mask="0xffe0" type="string" offset="0"><match value="0x10220001" type="string" offset="2:64"/><match value="0x10220002" type="string" offset="2:64"/><match value="0x10220003" type="string" offset="2:64"/><match value="0x10220004" type="string" offset="2:64"/></match></magic><glob pattern="*.cgm"/></mime-type>
<mime-type type="image/x-dpx"><magic priority="50"><match value="SDPX" type="string" offset="0"/><match value="XPDS" type="string" offset="0"/></magic><glob pattern="*.dpx"/></mime-type>
<mime-type type="image/emf"><alias type="image/x-emf"/><alias type="application/x-emf"/><glob pattern="*.emf"/><magic priority="50"><match value="0x01000000" type="string" offset="0"><match value="0x464D4520" type="little32" offset="40"/></match></magic></mime-type>
<mime-type type="image/x-emf-compressed"><sub-class-of type="application/gzip"/><alias type="application/x-ms-emz"/><glob pattern="*.emz"/></mime-type>
<mime-type type="image/fits"><sub-class-of type="application/fits"/><magic priority="50"><match value="0x53494D504C4520203D2020" type="string" offset="0"/></magic></mime-type>
<mime-type type="image/g3fax"><glob pattern="*.g3"/></mime-type>
<mime-type type="image/gif"><magic priority="50"><match value="GIF87a" type="string" offset="0"/><match value="GIF89a" type="string" offset="0"/></magic><glob pattern="*.gif"/></mime-type>
<mime-type type="image/avif"><magic priority="60"><match value="ftypavif" type="string" offset="4"/></magic><glob pattern="*.avif"/></mime-type>
<mime-type type="image/heif"><magic priority="60"><match value="ftypmif1" type="string" offset="4"/></magic><glob pattern="*.heif"/><sub-class-of type="video/quicktime"/></mime-type>
<mime-type type="image/heif-sequence"><magic priority="60"><match value="ftypmsf1" type="string" offset="4"/></magic><sub-class-of type="video/quicktime"/></mime-type>
<mime-type type="image/heic"><alias type="image/hevc"/><magic priority="60"><match value="ftypheic" type="string" offset="4"/><match value="ftypheix" type="string" offset="4"/></magic><glob pattern="*.heic"/><sub-class-of type="image/heif"/></mime-type>
<mime-type type="image/heic-sequence"><alias type="image/hevc-sequence"/><magic priority="60"><match value="ftyphevc" type="string" offset="4"/><match value="ftyphevx" type="string" offset="4"/></magic><sub-class-of type="image/heif-sequence"/></mime-type>
<mime-type type="image/icns"><magic priority="50"><match value="icns" type="string" offset="0"/></magic><glob pattern="*.icns"/></mime-type>
<mime-type type="image/ief"><glob pattern="*.ief"/></mime-type>
<mime-type type="image/jp2"><sub-class-of type="image/x-jp2-container"/><magic priority="50"><match value="0x0000000C6A5020200D0A870A" type="string" offset="0"><match value="0x6a703220" type="string" offset="20"/></match></magic><glob pattern="*.jp2"/></mime-type>
<mime-type type="image/jpeg"><magic priority="50"><match value="0xffd8ff" type="string" offset="0"/></magic><glob pattern="*.jpg"/><glob pattern="*.jpeg"/><glob pattern="*.jpe"/><glob pattern="*.jif"/><glob pattern="*.jfif"/><glob pattern="*.jfi"/></mime-type>
<mime-type type="image/jpm"><alias type="video/jpm"/><sub-class-of type="image/x-jp2-container"/><magic priority="50"><match value="0x0000000C6A5020200D0A870A" type="string" offset="0"><match value="0x6a706d20" type="string" offset="20"/></match></magic><glob pattern="*.jpm"/><glob pattern="*.jpgm"/></mime-type>
<mime-type type="image/jpx"><sub-class-of type="image/x-jp2-container"/><magic priority="50"><match value="0x0000000C6A5020200D0A870A" type="string" offset="0"><match value="0x6a707820" type="string" offset="20"/></match></magic><glob pattern="*.jpf"/></mime-type>
<mime-type type="image/nitf"><alias type="image/ntf"/><magic priority="50"><match value="NITF01.10" type="string" offset="0"/><match value="NITF02.000" type="string" offset="0"/><match value="NITF02.100" type="string" offset="0"/></magic><glob pattern="*.ntf"/><glob pattern="*.nitf"/></mime-type>
<mime-type type="image/png"><magic priority="50"><match value="\x89PNG\x0d\x0a\x1a\x0a" type="string" offset="0"/></magic><glob pattern="*.png"/></mime-type>
<mime-type type="image/prs.btif"><glob pattern="*.btif"/></mime-type>
<mime-type type="image/svg+xml"><sub-class-of type="application/xml"/><root-XML localName="svg" namespaceURI="http://www.w3.org/2000/svg"/><magic priority="50"><match value="&lt;svg" type="string" offset="0"><match value="http://www.w3.org/2000/svg" type="string" offset="5:256"/></match></magic><glob pattern="*.svg"/><glob pattern="*.svgz"/></mime-type>
<mime-type type="image/tiff"><magic priority="50"><match value="MM\x00\x2a" type="string" offset="0"/><match value="II\x2a\x00" type="string" offset="0"/><match value="MM\x00\x2b" type="string" offset="0"/></magic><glob pattern="*.tiff"/><glob pattern="*.tif"/></mime-type>
<mime-type type="image/vnd.adobe.photoshop"><alias type="image/x-psd"/><alias type="application/photoshop"/><magic priority="50"><match value="8BPS\x00\x01" type="string" offset="0"/><match value="8BPS\x00\x02" type="string" offset="0"/></magic><glob pattern="*.psd"/></mime-type>
<mime-type type="image/vnd.adobe.premiere"><glob pattern="*.ppj"/><root-XML localName="PremiereData"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="image/vnd.dgn"><glob pattern="*.dgn"/><glob pattern="*.dgnlib"/><glob pattern="*.cel"/></mime-type>
<mime-type type="image/vnd.dgn;version=7"><magic priority="50"><match value="0x0809FE02" type="string" offset="0" mask="0x0FFFFFFF"/></magic><sub-class-of type="image/vnd.dgn"/></mime-type>
<mime-type type="image/vnd.dgn;version=8"><alias type="image/vnd.dgn;ver=8"/><sub-class-of type="application/x-tika-msoffice"/></mime-type>
<mime-type type="image/vnd.djvu"><glob pattern="*.djvu"/><glob pattern="*.djv"/><magic priority="50"><match value="AT&amp;TFORM" type="string" offset="0"/></magic></mime-type>
<mime-type type="image/vnd.dwg"><alias type="image/x-dwg"/><alias type="application/acad"/><alias type="application/x-acad"/><alias type="application/autocad_dwg"/><alias type="application/dwg"/><alias type="application/x-dwg"/><alias type="application/x-autocad"/><alias type="drawing/dwg"/><glob pattern="*.dwg"/><magic priority="50"><match value="MC0.0" type="string" offset="0"/><match value="AC1.2" type="string" offset="0"/><match value="AC1.40" type="string" offset="0"/><match value="AC1.50" type="string" offset="0"/><match value="AC2.10" type="string" offset="0"/><match value="AC2.21" type="string" offset="0"/><match value="AC2.22" type="string" offset="0"/><match value="AC0000" type="string" offset="0" mask="0xFFFFF0F0F0F0"/></magic></mime-type>
<mime-type type="image/vnd.dxb"><magic priority="50"><match value="AutoCAD DXB 1.0\r\n0x1A00" type="string" offset="0"/></magic><glob pattern="*.dxb"/></mime-type>
<mime-type type="image/vnd.dxf"><glob pattern="*.dxf"/></mime-type>
<mime-type type="image/vnd.dxf;format=binary"><sub-class-of type="image/vnd.dxf"/><magic priority="50"><match value="AutoCAD Binary DXF\r\n0x1A00" type="string" offset="0"/></magic></mime-type>
<mime-type type="image/vnd.dxf;format=ascii"><sub-class-of type="image/vnd.dxf"/><magic priority="50"><match type="regex" value="(999\r?\n[^\r\n]{0,64}\\s+)?0\r?\nSECTION\r?\n" offset="0:32"><match type="regex" value="2\r?\n(?:HEADER|ENTITIES)\r?\n" offset="12:60"/></match></magic></mime-type>
<mime-type type="image/vnd.fastbidsheet"><glob pattern="*.fbs"/></mime-type>
<mime-type type="image/vnd.fpx"><glob pattern="*.fpx"/></mime-type>
<mime-type type="image/vnd.fst"><glob pattern="*.fst"/></mime-type>
<mime-type type="image/vnd.fujixerox.edmics-mmr"><glob pattern="*.mmr"/></mime-type>
<mime-type type="image/vnd.fujixerox.edmics-rlc"><glob pattern="*.rlc"/></mime-type>
<mime-type type="image/vnd.microsoft.icon"><alias type="image/x-icon"/><magic priority="50"><match value="\102\101\050\000\000\000\056\000\000\000\000\000\000\000" type="string" offset="0"/><match value="\000\000\001\000" type="string" offset="0"/></magic><glob pattern="*.ico"/></mime-type>
<mime-type type="image/vnd.ms-modi"><glob pattern="*.mdi"/><magic priority="50"><match value="0x45502A00" type="string" offset="0"/></magic></mime-type>
<mime-type type="image/vnd.net-fpx"><glob pattern="*.npx"/></mime-type>
<mime-type type="image/vnd.wap.wbmp"><glob pattern="*.wbmp"/></mime-type>
<mime-type type="image/vnd.zbrush.dcx"><alias type="image/x-dcx"/><magic priority="50"><match value="0xB168DE3A" type="string" offset="0"/></magic><glob pattern="*.dcx"/></mime-type>
<mime-type type="image/vnd.zbrush.pcx"><alias type="image/x-pcx"/><alias type="image/x-pc-paintbrush"/><magic priority="40"><match value="0x0A" type="string" offset="0"><match value="0x00" type="string" offset="1"/><match value="0x02" type="string" offset="1"/><match value="0x03" type="string" offset="1"/><match value="0x04" type="string" offset="1"/><match value="0x05" type="string" offset="1"/></match></magic><glob pattern="*.pcx"/></mime-type>
<mime-type type="image/webp"><magic priority="50"><match value="RIFF....WEBP" type="string" offset="0" mask="0xFFFFFFFF00000000FFFFFFFF"/></magic><glob pattern="*.webp"/></mime-type>
<mime-type type="image/heic"><magic priority="50"><match value="ftypheic" type="string" offset="4"/><match value="ftypheix" type="string" offset="4"/></magic><glob pattern="*.heic"/></mime-type>
<mime-type type="image/heif"><magic priority="50"><match value="ftypmif1" type="string" offset="4"/></magic><glob pattern="*.heif"/></mime-type>
<mime-type type="image/heif-sequence"><magic priority="50"><match value="ftypmsf1" type="string" offset="4"/></magic></mime-type>
<mime-type type="image/heic-sequence"><magic priority="50"><match value="ftyphevc" type="string" offset="4"/><match value="ftyphevx" type="string" offset="4"/></magic></mime-type>
<mime-type type="image/wmf"><alias type="image/x-wmf"/><alias type="application/x-msmetafile"/><glob pattern="*.wmf"/><magic priority="50"><match value="0xd7cdc69a0000" type="string" offset="0"/><match value="0x010009000003" type="string" offset="0"/></magic></mime-type>
<mime-type type="image/vnd.xiff"><glob pattern="*.xif"/></mime-type>
<mime-type type="image/x-cmu-raster"><glob pattern="*.ras"/></mime-type>
<mime-type type="image/x-cmx"><glob pattern="*.cmx"/></mime-type>
<mime-type type="image/x-freehand"><magic priority="50"><match value="AGD2" type="string" offset="0"/><match value="AGD3" type="string" offset="0"/><match value="AGD4" type="string" offset="0"/><match value="FreeHand10" type="string" offset="0:24"/><match value="FreeHand11" type="string" offset="0:24"/><match value="FreeHand12" type="string" offset="0:24"/></magic><glob pattern="*.fh"/><glob pattern="*.fhc"/><glob pattern="*.fh4"/><glob pattern="*.fh40"/><glob pattern="*.fh5"/><glob pattern="*.fh50"/><glob pattern="*.fh7"/><glob pattern="*.fh8"/><glob pattern="*.fh9"/><glob pattern="*.fh10"/><glob pattern="*.fh11"/><glob pattern="*.fh12"/><glob pattern="*.ft7"/><glob pattern="*.ft8"/><glob pattern="*.ft9"/><glob pattern="*.ft10"/><glob pattern="*.ft11"/><glob pattern="*.ft12"/></mime-type>
<mime-type type="image/x-jbig2"><alias type="image/x-jb2"/><magic priority="50"><match value="0x974A42320D0A1A0A" type="string" offset="0"/></magic><glob pattern="*.jb2"/><glob pattern="*.jbig2"/></mime-type>
<mime-type type="image/x-jp2-codestream"><magic priority="25"><match value="0xff4fff51" type="string" offset="0"/></magic><glob pattern="*.j2c"/></mime-type>
<mime-type type="image/x-jp2-container"><magic priority="50"><match value="0x0000000C6A5020200D0A870A" type="string" offset="0"/></magic></mime-type>
<mime-type type="image/jxl"><magic priority="50"><match value="0xFF0A" type="string" offset="0"/><match value="0x0000000C4A584C200D0A870A" type="string" offset="0"/></magic><glob pattern="*.jxl"/></mime-type>
<mime-type type="image/x-niff"><magic priority="50"><match value="IIN1" type="string" offset="0"/></magic></mime-type>
<mime-type type="image/x-pict"><magic priority="50"><match value="0x001102FF0C00" type="string" offset="522"/></magic><glob pattern="*.pic"/><glob pattern="*.pct"/><glob pattern="*.pict"/></mime-type>
<mime-type type="image/x-portable-anymap"><glob pattern="*.pnm"/></mime-type>
<mime-type type="image/x-portable-bitmap"><sub-class-of type="image/x-portable-anymap"/><magic priority="50"><match value="P1" type="string" offset="0"><match value="\x0a" type="string" offset="2"/><match value="\x0d" type="string" offset="2"/><match value="\x20" type="string" offset="2"/></match><match value="P4" type="regex" offset="0"><match value="\x0a" type="string" offset="2"/><match value="\x0d" type="string" offset="2"/><match value="\x20" type="string" offset="2"/></match></magic><glob pattern="*.pbm"/></mime-type>
<mime-type type="image/x-portable-graymap"><sub-class-of type="image/x-portable-anymap"/><magic priority="50"><match value="P2" type="string" offset="0"><match value="\x0a" type="string" offset="2"/><match value="\x0d" type="string" offset="2"/><match value="\x20" type="string" offset="2"/></match><match value="P5" type="regex" offset="0"><match value="\x0a" type="string" offset="2"/><match value="\x0d" type="string" offset="2"/><match value="\x20" type="string" offset="2"/></match></magic><glob pattern="*.pgm"/></mime-type>
<mime-type type="image/x-portable-pixmap"><sub-class-of type="image/x-portable-anymap"/><magic priority="50"><match value="P3" type="string" offset="0"><match value="\x0a" type="string" offset="2"/><match value="\x0d" type="string" offset="2"/><match value="\x20" type="string" offset="2"/></match><match value="P6" type="regex" offset="0"><match value="\x0a" type="string" offset="2"/><match value="\x0d" type="string" offset="2"/><match value="\x20" type="string" offset="2"/></match></magic><glob pattern="*.ppm"/></mime-type>
<mime-type type="image/x-portable-arbitrarymap"><sub-class-of type="image/x-portable-anymap"/><magic priority="50"><match value="P7" type="string" offset="0"><match value="\x0a" type="string" offset="2"/><match value="\x0d" type="string" offset="2"/><match value="\x20" type="string" offset="2"/></match></magic><glob pattern="*.pam"/></mime-type>
<mime-type type="image/x-raw-adobe"><glob pattern="*.dng"/></mime-type>
<mime-type type="image/x-raw-hasselblad"><glob pattern="*.3fr"/></mime-type>
<mime-type type="image/x-raw-fuji"><glob pattern="*.raf"/></mime-type>
<mime-type type="image/x-raw-canon"><magic priority="50"><match value="\x49\x49\x1a\x00\x00\x00HEAPCCDR" type="string" offset="0"/></magic><glob pattern="*.crw"/></mime-type>
<mime-type type="image/x-canon-cr2"><magic priority="60"><match value="MM\x00\x2a" type="string" offset="0"><match value="CR" type="string" offset="8"/></match><match value="II\x2a\x00" type="string" offset="0"><match value="CR" type="string" offset="8"/></match><match value="MM\x00\x2b" type="string" offset="0"><match value="CR" type="string" offset="8"/></match></magic><sub-class-of type="image/tiff"/><glob pattern="*.cr2"/></mime-type>
<mime-type type="image/x-canon-cr3"><glob pattern="*.cr3"/><magic priority="60"><match value="ftypcrx " type="string" offset="4"/></magic><sub-class-of type="video/quicktime"/></mime-type>
<mime-type type="image/x-raw-kodak"><glob pattern="*.k25"/><glob pattern="*.kdc"/><glob pattern="*.dcs"/><glob pattern="*.drf"/></mime-type>
<mime-type type="image/x-raw-minolta"><glob pattern="*.mrw"/></mime-type>
<mime-type type="image/x-raw-nikon"><glob pattern="*.nef"/><glob pattern="*.nrw"/></mime-type>
<mime-type type="image/x-raw-olympus"><magic priority="50"><match offset="0" type="string" value="\x49\x49\x52\x4F"/></magic><glob pattern="*.orf"/></mime-type>
<mime-type type="image/x-raw-pentax"><glob pattern="*.ptx"/><glob pattern="*.pef"/></mime-type>
<mime-type type="image/x-raw-sony"><glob pattern="*.arw"/><glob pattern="*.srf"/><glob pattern="*.sr2"/></mime-type>
<mime-type type="image/x-raw-sigma"><glob pattern="*.x3f"/></mime-type>
<mime-type type="image/x-raw-epson"><glob pattern="*.erf"/></mime-type>
<mime-type type="image/x-raw-mamiya"><glob pattern="*.mef"/></mime-type>
<mime-type type="image/x-raw-leaf"><glob pattern="*.mos"/></mime-type>
<mime-type type="image/x-raw-panasonic"><glob pattern="*.raw"/><glob pattern="*.rw2"/></mime-type>
<mime-type type="image/x-raw-phaseone"><glob pattern="*.iiq"/></mime-type>
<mime-type type="image/x-raw-red"><glob pattern="*.r3d"/></mime-type>
<mime-type type="image/x-raw-imacon"><glob pattern="*.fff"/></mime-type>
<mime-type type="image/x-raw-logitech"><glob pattern="*.pxn"/></mime-type>
<mime-type type="image/x-raw-casio"><glob pattern="*.bay"/></mime-type>
<mime-type type="image/x-raw-rawzor"><glob pattern="*.rwz"/></mime-type>
<mime-type type="image/x-rgb"><magic priority="50"><match offset="0" type="string" value="\x01\xda\x01\x01\x00\x03"/></magic><glob pattern="*.rgb"/></mime-type>
<mime-type type="image/x-xbitmap"><magic priority="50"><match value="/* XPM" type="string" offset="0"/></magic><glob pattern="*.xbm"/><sub-class-of type="text/x-c"/></mime-type>
<mime-type type="image/x-xcf"><alias type="image/xcf"/><magic priority="50"><match type="string" value="gimp xcf " offset="0"/></magic><glob pattern="*.xcf"/></mime-type>
<mime-type type="image/x-xpixmap"><glob pattern="*.xpm"/></mime-type>
<mime-type type="image/x-xwindowdump"><glob pattern="*.xwd"/></mime-type>
<mime-type type="message/news"><magic priority="60"><match value="Path:" type="string" offset="0"/><match value="Xref:" type="string" offset="0"/></magic><magic priority="50"><match value="Article" type="string" offset="0"/></magic><sub-class-of type="text/x-tika-text-based-message"/></mime-type>
<mime-type type="message/rfc822"><magic priority="50"><match value="Relay-Version:" type="stringignorecase" offset="0"/><match value="#!\ rnews" type="string" offset="0"/><match value="N#!\ rnews" type="string" offset="0"/><match value="Forward\ to" type="string" offset="0"/><match value="Pipe\ to" type="string" offset="0"/><match value="Return-Path:" type="stringignorecase" offset="0"/><match value="Message-ID:" type="stringignorecase" offset="0"/><match value="X-Mailer:" type="string" offset="0"/><match value="X-Notes-Item:" type="string" offset="0"><match value="Message-ID:" type="string" offset="0:8192"/></match><match value="(X|DKIM|ARC)-" type="regex" offset="0"><match value="\nDate:" type="stringignorecase" offset="0:8192"/><match value="\nDelivered-To:" type="string" offset="0:8192"/><match value="\nFrom:" type="stringignorecase" offset="0:8192"/><match value="\nMessage-ID:" type="stringignorecase" offset="0:8192"/><match value="\nMIME-Version:" type="stringignorecase" offset="0:8192"/><match value="\nReceived:" type="stringignorecase" offset="0:8192"/><match value="\nRelay-Version:" type="stringignorecase" offset="0:8192"/><match value="\nReturn-Path:" type="stringignorecase" offset="0:8192"/><match value="\nStatus:" type="string" offset="0:8192"/><match value="\nUser-Agent:" type="string" offset="0:8192"/><match value="\nX-Mailer:" type="string" offset="0:8192"/><match value="\nX-Originating-IP:" type="stringignorecase" offset="0:8192"/></match></magic><magic priority="45"><match minShouldMatch="2"><match minShouldMatch="1"><match value="Content-ID:" type="stringignorecase" offset="0"/><match value="Content-Location:" type="stringignorecase" offset="0"/><match value="Content-Transfer-Encoding:" type="stringignorecase" offset="0"/><match value="Content-Type:" type="stringignorecase" offset="0"/><match value="Date:" type="stringignorecase" offset="0"/><match value="Delivered-To:" type="string" offset="0"/><match value="From:" type="stringignorecase" offset="0"/><match value="Message-ID:" type="stringignorecase" offset="0"/><match value="MIME-Version:" type="stringignorecase" offset="0"/><match value="Received:" type="stringignorecase" offset="0"/><match value="Relay-Version:" type="stringignorecase" offset="0"/><match value="Return-Path:" type="stringignorecase" offset="0"/><match value="Sent:" type="string" offset="0"/><match value="Status:" type="string" offset="0"/><match value="Subject:" type="string" offset="0"/><match value="To:" type="string" offset="0"/><match value="User-Agent:" type="string" offset="0"/><match value="X-Mailer:" type="string" offset="0"/><match value="X-Originating-IP:" type="stringignorecase" offset="0"/><match value="0xefbbbf" type="string" offset="0"><match value="Content-ID:" type="stringignorecase" offset="3"/><match value="Content-Location:" type="stringignorecase" offset="3"/><match value="Content-Transfer-Encoding:" type="stringignorecase" offset="3"/><match value="Content-Type:" type="stringignorecase" offset="3"/><match value="Date:" type="stringignorecase" offset="3"/><match value="Delivered-To:" type="string" offset="3"/><match value="From:" type="stringignorecase" offset="3"/><match value="Message-ID:" type="stringignorecase" offset="3"/><match value="MIME-Version:" type="stringignorecase" offset="3"/><match value="Received:" type="stringignorecase" offset="3"/><match value="Relay-Version:" type="stringignorecase" offset="3"/><match value="Return-Path:" type="stringignorecase" offset="3"/><match value="Sent:" type="string" offset="3"/><match value="Status:" type="string" offset="3"/><match value="Subject:" type="string" offset="3"/><match value="To:" type="string" offset="3"/><match value="User-Agent:" type="string" offset="3"/><match value="X-Mailer:" type="string" offset="3"/><match value="X-Originating-IP:" type="stringignorecase" offset="3"/></match></match><match minShouldMatch="1"><match value="\nContent-ID:" type="stringignorecase" offset="0:1024"/><match value="\nContent-Location:" type="stringignorecase" offset="0:1024"/><match value="\nContent-Transfer-Encoding:" type="stringignorecase" offset="0:1024"/><match value="\nContent-Type:" type="stringignorecase" offset="0:1024"/><match value="\nDate:" type="stringignorecase" offset="0:1024"/><match value="\nDelivered-To:" type="string" offset="0:1024"/><match value="\nFrom:" type="stringignorecase" offset="0:1024"/><match value="\nMIME-Version:" type="stringignorecase" offset="0:1024"/><match value="\nReceived:" type="stringignorecase" offset="0:1024"/><match value="\nRelay-Version:" type="stringignorecase" offset="0:1024"/><match value="\nReturn-Path:" type="stringignorecase" offset="0:1024"/><match value="\nSent:" type="string" offset="0:1024"/><match value="\nStatus:" type="string" offset="0:1024"/><match value="\nSubject:" type="string" offset="0:1024"/><match value="\nTo:" type="string" offset="0:1024"/><match value="\nUser-Agent:" type="string" offset="0:1024"/><match value="\nX-Mailer:" type="string" offset="0:1024"/><match value="\nX-Originating-IP:" type="stringignorecase" offset="0:1024"/><match value="\nDKIM-" type="string" offset="0:1024"/><match value="\nARC-" type="string" offset="0:1024"/></match></match></magic><magic priority="40"><match value="\nMessage-ID:" type="stringignorecase" offset="0:1000"/></magic><glob pattern="*.eml"/><glob pattern="*.mime"/><sub-class-of type="text/x-tika-text-based-message"/></mime-type>
<mime-type type="application/x-httpresponse"><magic priority="60"><match value="HTTP/" type="string" offset="0"><match value="\nCache-Control:" type="string" offset="0:1000"/><match value="\nContent-Type:" type="string" offset="0:1000"/><match value="\nContent-Length:" type="string" offset="0:1000"/><match value="\nContent-Disposition:" type="string" offset="0:1000"/><match value="\nDate:" type="string" offset="0:1000"/><match value="\nServer:" type="string" offset="0:1000"/></match><sub-class-of type="text/x-tika-text-based-message"/></magic></mime-type>
<mime-type type="multipart/related"><alias type="application/x-mimearchive"/><alias type="message/rfc2557"/><magic priority="60"><match value="From: \x3cSaved by Windows Internet Explorer 8\x3e" type="stringignorecase" offset="0"/><match value="From: \x22Saved by Internet Explorer 11\x22" type="stringignorecase" offset="0"/><match value="MIME-Version: 1.0" type="string" offset="0"><match value="\nContent-Type: multipart/related" type="string" offset="16:512"/></match></magic><glob pattern="*.mht"/><glob pattern="*.mhtml"/><sub-class-of type="message/rfc822"/></mime-type>
<mime-type type="model/e57"><magic priority="60"><match value="ASTM-E57" type="string" offset="0"/></magic><glob pattern="*.e57"/></mime-type>
<mime-type type="model/iges"><glob pattern="*.igs"/><glob pattern="*.iges"/></mime-type>
<mime-type type="model/mesh"><glob pattern="*.msh"/><glob pattern="*.mesh"/><glob pattern="*.silo"/></mime-type>
<mime-type type="model/x.stl-ascii"><magic priority="60"><match value="solid " offset="0" type="string"><match value="facet " offset="7:256" type="string"/></match></magic></mime-type>
<mime-type type="model/x.stl-binary"><glob pattern="*.stl"/></mime-type>
<mime-type type="model/vnd.dwf"><alias type="drawing/x-dwf"/><magic priority="50"><match type="string" offset="0" value="(DWF V"><match type="string" offset="8" value="."><match type="string" offset="11" value=")"/></match></match></magic><glob pattern="*.dwf"/></mime-type>
<mime-type type="model/vnd.dwf;version=6"><magic priority="60"><match type="string" offset="0" value="(DWF V06."><match type="string" offset="11" value=")PK"/></match></magic><sub-class-of type="model/vnd.dwf"/></mime-type>
<mime-type type="model/vnd.dwf;version=5"><magic priority="60"><match type="string" offset="0" value="(DWF V00.55)"/></magic></mime-type>
<mime-type type="model/vnd.dwf;version=2"><magic priority="60"><match type="string" offset="0" value="(DWF V00.22)"/></magic></mime-type>
<mime-type type="model/vnd.dwfx+xps"><glob pattern="*.dwfx"/><sub-class-of type="application/x-tika-ooxml"/></mime-type>
<mime-type type="model/vnd.gdl"><glob pattern="*.gdl"/></mime-type>
<mime-type type="model/vnd.gtw"><glob pattern="*.gtw"/></mime-type>
<mime-type type="model/vnd.mts"><glob pattern="*.mts"/></mime-type>
<mime-type type="model/vnd.vtu"><glob pattern="*.vtu"/></mime-type>
<mime-type type="model/vrml"><glob pattern="*.wrl"/><glob pattern="*.vrml"/></mime-type>
<mime-type type="multipart/appledouble"><magic priority="50"><match value="0x00051607" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/dif+xml"><root-XML localName="DIF"/><root-XML localName="DIF" namespaceURI="http://gcmd.gsfc.nasa.gov/Aboutus/xml/dif/"/><glob pattern="*.dif"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/onix-message+xml"><root-XML localName="ONIXMessage" namespaceURI="http://ns.editeur.org/onix/3.0/reference"/><root-XML localName="ONIXmessage" namespaceURI="http://ns.editeur.org/onix/3.0/short"/><root-XML localName="ONIXMessage"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="application/onix-message-short+xml"><root-XML localName="ONIXMessage" namespaceURI="http://ns.editeur.org/onix/3.0/reference"/><root-XML localName="ONIXMessage"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="text/x-actionscript"><glob pattern="*.as"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-ada"><glob pattern="*.ada"/><glob pattern="*.adb"/><glob pattern="*.ads"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-applescript"><glob pattern="*.applescript"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/asp"><glob pattern="*.asp"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/aspdotnet"><glob pattern="*.aspx"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-aspectj"><glob pattern="*.aj"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-assembly"><alias type="text/x-asm"/><glob pattern="*.s"/><glob pattern="*.S"/><glob pattern="*.asm"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/calendar"><magic priority="50"><match value="BEGIN:VCALENDAR" type="string" offset="0"><match value="\nVERSION:2.0" type="string" offset="15:360"/></match></magic><glob pattern="*.ics"/><glob pattern="*.ifb"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-config"><glob pattern="*.config"/><glob pattern="*.conf"/><glob pattern="*.cfg"/><glob pattern="*.xconf"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/css"><glob pattern="*.css"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/csv"><glob pattern="*.csv"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/html"><root-XML localName="html"/><root-XML localName="HTML"/><root-XML localName="link"/><root-XML localName="LINK"/><root-XML localName="body"/><root-XML localName="BODY"/><root-XML localName="p"/><root-XML localName="P"/><root-XML localName="script"/><root-XML localName="SCRIPT"/><root-XML localName="frameset"/><root-XML localName="FRAMESET"/><root-XML localName="iframe"/><root-XML localName="IFRAME"/><magic priority="60"><match value="(?i)&lt;(html|head|body|title|div)[ &gt;]" type="regex" offset="0"/><match value="(?i)&lt;h[123][ &gt;]" type="regex" offset="0"/></magic><magic priority="40"><match value="&lt;!DOCTYPE HTML" type="string" offset="0:64"/><match value="&lt;!DOCTYPE html" type="string" offset="0:64"/><match value="&lt;!doctype HTML" type="string" offset="0:64"/><match value="&lt;!doctype html" type="string" offset="0:64"/><match value="&lt;HEAD" type="string" offset="0:64"/><match value="&lt;head" type="string" offset="0:64"/><match value="&lt;TITLE" type="string" offset="0:64"/><match value="&lt;title" type="string" offset="0:64"/><match value="&lt;HTML" type="string" offset="0:64"/><match value="&lt;html" type="string" offset="0:128"/></magic><magic priority="20"><match value="&lt;html" type="string" offset="128:8192"/></magic><glob pattern="*.html"/><glob pattern="*.htm"/></mime-type>
<mime-type type="text/x-makefile"><magic priority="20"><match value="# Makefile.in generated by" type="string" offset="0"/><match value="#!make" type="string" offset="0"/><match value="#!/usr/bin/make" type="string" offset="0"/><match value="#!/usr/local/bin/make" type="string" offset="0"/><match value="#!/usr/bin/env make" type="string" offset="0"/></magic><glob pattern="Makefile"/><glob pattern="GNUMakefile"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/plain"><magic priority="20"><match value="This is TeX," type="string" offset="0"/><match value="This is METAFONT," type="string" offset="0"/><match value="/*" type="string" offset="0"/><match value="//" type="string" offset="0"/><match value=";;" type="string" offset="0"/><match value="0xfeff" type="string" offset="0"/><match value="0xfffe" type="string" offset="0"/><match value="0xefbbbf" type="string" offset="0"/></magic><glob pattern="*.txt"/><glob pattern="*.text"/><glob pattern="*.def"/><glob pattern="*.list"/><glob pattern="*.in"/><glob pattern="INSTALL"/><glob pattern="KEYS"/><glob pattern="LICENSE"/><glob pattern="NOTICE"/><glob pattern="README"/><glob pattern="abs-linkmap"/><glob pattern="abs-menulinks"/><glob pattern="*.aart"/><glob pattern="*.ac"/><glob pattern="*.am"/><glob pattern="*.apt"/><glob pattern="*.bsh"/><glob pattern="*.classpath"/><glob pattern="*.cnd"/><glob pattern="*.cwiki"/><glob pattern="*.data"/><glob pattern="*.dcl"/><glob pattern="*.dsp"/><glob pattern="*.dsw"/><glob pattern="*.egrm"/><glob pattern="*.ent"/><glob pattern="*.ft"/><glob pattern="*.fn"/><glob pattern="*.fv"/><glob pattern="*.grm"/><glob pattern="*.g"/><glob pattern=".htaccess"/><glob pattern="*.handlers"/><glob pattern="*.htc"/><glob pattern="*.ihtml"/><glob pattern="*.jmx"/><glob pattern="*.junit"/><glob pattern="*.jx"/><glob pattern="*.manifest"/><glob pattern="*.m4"/><glob pattern="*.mf"/><glob pattern="*.MF"/><glob pattern="*.meta"/><glob pattern="*.mdo"/><glob pattern="*.n3"/><glob pattern="*.pen"/><glob pattern="*.pod"/><glob pattern="*.pom"/><glob pattern="*.project"/><glob pattern="*.rng"/><glob pattern="*.rnx"/><glob pattern="*.roles"/><glob pattern="*.schemas"/><glob pattern="*.tld"/><glob pattern="*.types"/><glob pattern="*.vm"/><glob pattern="*.vsl"/><glob pattern="*.wsdd"/><glob pattern="*.xargs"/><glob pattern="*.xcat"/><glob pattern="*.xegrm"/><glob pattern="*.xgrm"/><glob pattern="*.xlex"/><glob pattern="*.xlog"/><glob pattern="*.xmap"/><glob pattern="*.xroles"/><glob pattern="*.xsamples"/><glob pattern="*.xsp"/><glob pattern="*.xtest"/><glob pattern="*.xweb"/><glob pattern="*.xwelcome"/></mime-type>
<mime-type type="text/prs.lines.tag"><glob pattern="*.dsc"/></mime-type>
<mime-type type="text/richtext"><glob pattern="*.rtx"/></mime-type>
<mime-type type="text/sgml"><glob pattern="*.sgml"/><glob pattern="*.sgm"/></mime-type>
<mime-type type="text/tab-separated-values"><glob pattern="*.tsv"/></mime-type>
<mime-type type="text/troff"><alias type="application/x-troff"/><alias type="application/x-troff-man"/><alias type="application/x-troff-me"/><alias type="application/x-troff-ms"/><magic priority="50"><match value='.\\"' type="string" offset="0"/><match value="'\\&quot;" type="string" offset="0"/><match value="'.\\&quot;" type="string" offset="0"/><match value='\\"' type="string" offset="0"/><match value="'''" type="string" offset="0"/></magic><glob pattern="*.t"/><glob pattern="*.tr"/><glob pattern="*.roff"/><glob pattern="*.nroff"/><glob pattern="*.man"/><glob pattern="*.me"/><glob pattern="*.ms"/></mime-type>
<mime-type type="text/uri-list"><glob pattern="*.uri"/><glob pattern="*.uris"/><glob pattern="*.urls"/></mime-type>
<mime-type type="text/vnd.curl"><glob pattern="*.curl"/></mime-type>
<mime-type type="text/vnd.curl.dcurl"><glob pattern="*.dcurl"/></mime-type>
<mime-type type="text/vnd.curl.scurl"><glob pattern="*.scurl"/></mime-type>
<mime-type type="text/vnd.curl.mcurl"><glob pattern="*.mcurl"/></mime-type>
<mime-type type="text/vnd.fly"><glob pattern="*.fly"/></mime-type>
<mime-type type="text/vnd.fmi.flexstor"><glob pattern="*.flx"/></mime-type>
<mime-type type="text/vnd.graphviz"><glob pattern="*.gv"/><magic priority="50"><match value="(?s)^\\s*(?:strict\\s+)?(?:di)?graph\\b" type="regex" offset="0"/><match value="(?s)^(?:\\s*//[^\\n]*\n){1,10}\\s*(?:strict\\s+)?(?:di)?graph\\b" type="regex" offset="0"/><match value="(?s)^\\s*/\\*.{0,1024}?\\*/\\s*(?:strict\\s+)?(?:di)?graph\\b" type="regex" offset="0"/></magic><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/vnd.in3d.3dml"><glob pattern="*.3dml"/></mime-type>
<mime-type type="text/vnd.in3d.spot"><glob pattern="*.spot"/></mime-type>
<mime-type type="text/vnd.iptc.anpa"><glob pattern="*.anpa"/><magic priority="50"><match value="\x16\x16\x01" type="string" offset="0"/></magic></mime-type>
<mime-type type="text/vnd.sun.j2me.app-descriptor"><glob pattern="*.jad"/></mime-type>
<mime-type type="text/vnd.wap.wml"><glob pattern="*.wml"/></mime-type>
<mime-type type="text/vnd.wap.wmlscript"><glob pattern="*.wmls"/></mime-type>
<mime-type type="text/vtt"><magic priority="40"><match value="WEBVTT\r" type="string" offset="0"/><match value="WEBVTT\n" type="string" offset="0"/><match value="0xfeff" offset="0"><match value="WEBVTT\r" type="string" offset="2"/><match value="WEBVTT\n" type="string" offset="2"/></match><match value="0xfeff" offset="0"><match value="WEBVTT\r" type="string" offset="2"/><match value="WEBVTT\n" type="string" offset="2"/></match><match value="0xefbbbf" offset="0"><match value="WEBVTT\r" type="string" offset="3"/><match value="WEBVTT\n" type="string" offset="3"/></match><match value="WEBVTT FILE\r" type="string" offset="0"/><match value="WEBVTT FILE\n" type="string" offset="0"/></magic><magic priority="30"><match value="WEBVTT " type="string" offset="0"><match value="\n\n" type="string" offset="10:50"/></match><match value="WEBVTT " type="string" offset="0"><match value="\r\r" type="string" offset="10:50"/></match><match value="WEBVTT " type="string" offset="0"><match value="\r\n\r\n" type="string" offset="10:50"/></match></magic><glob pattern="*.vtt"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-awk"><magic priority="50"><match value="#!/bin/gawk" type="string" offset="0"/><match value="#! /bin/gawk" type="string" offset="0"/><match value="#!/usr/bin/gawk" type="string" offset="0"/><match value="#! /usr/bin/gawk" type="string" offset="0"/><match value="#!/usr/local/bin/gawk" type="string" offset="0"/><match value="#! /usr/local/bin/gawk" type="string" offset="0"/><match value="#!/bin/awk" type="string" offset="0"/><match value="#! /bin/awk" type="string" offset="0"/><match value="#!/usr/bin/awk" type="string" offset="0"/><match value="#! /usr/bin/awk" type="string" offset="0"/></magic><glob pattern="*.awk"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-basic"><glob pattern="*.bas"/><glob pattern="*.Bas"/><glob pattern="*.BAS"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-c++hdr"><glob pattern="*.hpp"/><glob pattern="*.hxx"/><glob pattern="*.hh"/><glob pattern="*.H"/><glob pattern="*.h++"/><glob pattern="*.hp"/><glob pattern="*.HPP"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-c++src"><glob pattern="*.cpp"/><glob pattern="*.cxx"/><glob pattern="*.cc"/><glob pattern="*.C"/><glob pattern="*.c++"/><glob pattern="*.CPP"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-cgi"><glob pattern="*.cgi"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-chdr"><glob pattern="*.h"/><magic priority="30"><match value="#ifndef " type="string" offset="0"/></magic><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-clojure"><glob pattern="*.clj"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-coffeescript"><glob pattern="*.coffee"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-csrc"><alias type="text/x-c"/><magic priority="30"><match value="#include " type="string" offset="0"/></magic><glob pattern="*.c"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-csharp"><glob pattern="*.cs"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-cobol"><glob pattern="*.cbl"/><glob pattern="*.Cbl"/><glob pattern="*.CBL"/><glob pattern="*.cob"/><glob pattern="*.Cob"/><glob pattern="*.COB"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-coldfusion"><glob pattern="*.cfm"/><glob pattern="*.cfml"/><glob pattern="*.cfc"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-common-lisp"><glob pattern="*.cl"/><glob pattern="*.jl"/><glob pattern="*.lisp"/><glob pattern="*.lsp"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-diff"><magic priority="50"><match value="diff\ " type="string" offset="0"/><match value="***\ " type="string" offset="0"/><match value="Only\ in\ " type="string" offset="0"/><match value="Common\ subdirectories:\ " type="string" offset="0"/><match value="Index:" type="string" offset="0"/></magic><glob pattern="*.diff"/><glob pattern="*.patch"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-eiffel"><glob pattern="*.e"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-emacs-lisp"><glob pattern="*.el"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-erlang"><glob pattern="*.erl"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-expect"><glob pattern="*.exp"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-forth"><glob pattern="*.4th"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-fortran"><glob pattern="*.f"/><glob pattern="*.F"/><glob pattern="*.for"/><glob pattern="*.f77"/><glob pattern="*.f90"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-go"><glob pattern="*.go"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-groovy"><glob pattern="*.groovy"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-haskell"><glob pattern="*.hs"/><glob pattern="*.lhs"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-idl"><glob pattern="*.idl"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-ini"><glob pattern="*.ini"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-java-source"><alias type="text/x-java"/><glob pattern="*.java"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-java-properties"><alias type="text/x-properties"/><alias type="text/properties"/><glob pattern="*.properties"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-jsp"><alias type="application/x-httpd-jsp"/><sub-class-of type="text/plain"/><magic priority="50"><match value="&lt;%@" type="string" offset="0"/><match value="&lt;%--" type="string" offset="0"/></magic><glob pattern="*.jsp"/></mime-type>
<mime-type type="text/x-less"><glob pattern="*.less"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-lex"><glob pattern="*.l"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-log"><glob pattern="*.log"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-lua"><glob pattern="*.lua"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-ml"><glob pattern="*.ml"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-matlab"><magic priority="50"><match value="function [" type="string" offset="0"/></magic><magic priority="40"><match value="function [a-zA-Z][A-Za-z0-9_]{0,62}\\s*=" type="regex" offset="0"/></magic><magic priority="40"><match value="function [a-zA-Z][A-Za-z0-9_]{0,62}[\\r\\n]" type="regex" offset="0"/></magic><magic priority="25"><match value="%" type="string" offset="0"><match value="\n%" type="string" offset="2:120"/></match><match value="%" type="string" offset="0"><match value="\r%" type="string" offset="2:120"/></match><match value="%%" type="string" offset="0"/></magic><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/x-matlab-data"><alias type="application/matlab-mat"/><magic priority="50"><match value="MATLAB" type="string" offset="0"/></magic><glob pattern="*.mat"/></mime-type>
<mime-type type="text/x-modula"><glob pattern="*.m3"/><glob pattern="*.i3"/><glob pattern="*.mg"/><glob pattern="*.ig"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-objcsrc"><glob pattern="*.m"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-ocaml"><glob pattern="*.ocaml"/><glob pattern="*.mli"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-pascal"><glob pattern="*.p"/><glob pattern="*.pp"/><glob pattern="*.pas"/><glob pattern="*.PAS"/><glob pattern="*.dpr"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-perl"><magic priority="50"><match value='eval \"exec /usr/local/bin/perl' type="string" offset="0"/><match value="#!/bin/perl" type="string" offset="0"/><match value="#!/bin/env perl" type="string" offset="0"/><match value="#!/usr/bin/perl" type="string" offset="0"/><match value="#!/usr/local/bin/perl" type="string" offset="0"/></magic><glob pattern="*.pl"/><glob pattern="*.pm"/><glob pattern="*.al"/><glob pattern="*.perl"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-php"><magic priority="50"><match value="&lt;?php" type="string" offset="0"/></magic><glob pattern="*.php"/><glob pattern="*.php3"/><glob pattern="*.php4"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-prolog"><glob pattern="*.pro"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-python"><magic priority="50"><match value="#!/bin/python" type="string" offset="0"/><match value="#! /bin/python" type="string" offset="0"/><match value='eval "exec /bin/python' type="string" offset="0"/><match value="#!/usr/bin/python" type="string" offset="0"/><match value="#! /usr/bin/python" type="string" offset="0"/><match value='eval "exec /usr/bin/python' type="string" offset="0"/><match value="#!/usr/local/bin/python" type="string" offset="0"/><match value="#! /usr/local/bin/python" type="string" offset="0"/><match value='eval "exec /usr/local/bin/python' type="string" offset="0"/><match value="/bin/env python" type="string" offset="1"/></magic><glob pattern="*.py"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-rst"><glob pattern="*.rest"/><glob pattern="*.rst"/><glob pattern="*.restx"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-rexx"><glob pattern="*.rexx"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-ruby"><glob pattern="*.rb"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-scala"><glob pattern="*.scala"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-scheme"><glob pattern="*.scm"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-sed"><glob pattern="*.sed"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-sql"><glob pattern="*.sql"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-setext"><glob pattern="*.etx"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-stsrc"><glob pattern="*.st"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-tcl"><alias type="application/x-tcl"/><glob pattern="*.itk"/><glob pattern="*.tcl"/><glob pattern="*.tk"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-uuencode"><glob pattern="*.uu"/></mime-type>
<mime-type type="text/x-vbasic"><glob pattern="*.cls"/><glob pattern="*.Cls"/><glob pattern="*.CLS"/><glob pattern="*.frm"/><glob pattern="*.Frm"/><glob pattern="*.FRM"/><sub-class-of type="text/x-basic"/></mime-type>
<mime-type type="text/x-vbdotnet"><glob pattern="*.vb"/><sub-class-of type="text/x-vbasic"/></mime-type>
<mime-type type="text/x-vbscript"><glob pattern="*.vbs"/><sub-class-of type="text/x-vbasic"/></mime-type>
<mime-type type="text/x-vcalendar"><magic priority="50"><match value="BEGIN:VCALENDAR" type="string" offset="0"><match value="VERSION:1.0" type="string" offset="15:30"/></match></magic><glob pattern="*.vcs"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-vcard"><glob pattern="*.vcf"/><sub-class-of type="text/plain"/><magic priority="50"><match value="BEGIN:VCARD" type="string" offset="0"/></magic></mime-type>
<mime-type type="text/x-verilog"><glob pattern="*.v"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-vhdl"><glob pattern="*.vhd"/><glob pattern="*.vhdl"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-web-markdown"><glob pattern="*.md"/><glob pattern="*.mdtext"/><glob pattern="*.mkd"/><glob pattern="*.markdown"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-yacc"><glob pattern="*.y"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-yaml"><alias type="application/x-yaml"/><alias type="application/x-yml"/><alias type="application/yaml"/><alias type="text/vnd.yaml"/><alias type="text/yaml"/><alias type="text/x-yml"/><glob pattern="*.yaml"/><glob pattern="*.yml"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="video/3gpp"><magic priority="60"><match value="ftyp3ge6" type="string" offset="4"/><match value="ftyp3ge7" type="string" offset="4"/><match value="ftyp3gg6" type="string" offset="4"/><match value="ftyp3gp1" type="string" offset="4"/><match value="ftyp3gp2" type="string" offset="4"/><match value="ftyp3gp3" type="string" offset="4"/><match value="ftyp3gp4" type="string" offset="4"/><match value="ftyp3gp5" type="string" offset="4"/><match value="ftyp3gp6" type="string" offset="4"/><match value="ftyp3gs7" type="string" offset="4"/></magic><glob pattern="*.3gp"/></mime-type>
<mime-type type="video/3gpp2"><magic priority="60"><match value="ftyp3g2a" type="string" offset="4"/><match value="ftyp3g2b" type="string" offset="4"/><match value="ftyp3g2c" type="string" offset="4"/></magic><glob pattern="*.3g2"/></mime-type>
<mime-type type="video/h261"><glob pattern="*.h261"/></mime-type>
<mime-type type="video/h263"><glob pattern="*.h263"/></mime-type>
<mime-type type="video/h264"><glob pattern="*.h264"/></mime-type>
<mime-type type="video/iso.segment"><glob pattern="*.m4s"/><sub-class-of type="video/quicktime"/></mime-type>
<mime-type type="video/jpeg"><glob pattern="*.jpgv"/></mime-type>
<mime-type type="video/mj2"><sub-class-of type="image/x-jp2-container"/><magic priority="50"><match value="0x0000000C6A5020200D0A870A" type="string" offset="0"><match value="0x6d6a7032" type="string" offset="20"/></match></magic><glob pattern="*.mj2"/><glob pattern="*.mjp2"/></mime-type>
<mime-type type="video/mp4"><magic priority="60"><match value="ftypmp41" type="string" offset="4"/><match value="ftypmp42" type="string" offset="4"/></magic><glob pattern="*.mp4"/><glob pattern="*.mp4v"/><glob pattern="*.mpg4"/><sub-class-of type="video/quicktime"/></mime-type>
<mime-type type="video/mpeg"><magic priority="50"><match value="\000\000\001\263" type="string" offset="0"/><match value="\000\000\001\272" type="string" offset="0"/></magic><glob pattern="*.mpeg"/><glob pattern="*.mpg"/><glob pattern="*.mpe"/><glob pattern="*.m1v"/><glob pattern="*.m2v"/></mime-type>
<mime-type type="video/ogg"><glob pattern="*.ogv"/><sub-class-of type="application/ogg"/></mime-type>
<mime-type type="video/daala"><alias type="video/x-daala"/><magic priority="60"><match value="OggS\000.......................\x80daala" type="string" mask="0xFFFFFFFF00000000000000000000000000000000000000000000000000FFFFFFFFFFFF" offset="0"/></magic><sub-class-of type="video/ogg"/></mime-type>
<mime-type type="video/theora"><alias type="video/x-theora"/><magic priority="60"><match value="OggS\000.......................\x80theora" type="string" mask="0xFFFFFFFF00000000000000000000000000000000000000000000000000FFFFFFFFFFFFFF" offset="0"/></magic><sub-class-of type="video/ogg"/></mime-type>
<mime-type type="video/x-dirac"><magic priority="60"><match value="OggS\000.......................BBCD" type="string" mask="0xFFFFFFFF00000000000000000000000000000000000000000000000000FFFFFFFF" offset="0"/></magic><glob pattern="*.drc"/><sub-class-of type="video/ogg"/></mime-type>
<mime-type type="video/x-ogm"><magic priority="60"><match value="OggS\000.......................video" type="string" mask="0xFFFFFFFF00000000000000000000000000000000000000000000000000FFFFFFFFFF" offset="0"/></magic><glob pattern="*.ogm"/><sub-class-of type="video/ogg"/></mime-type>
<mime-type type="video/x-ogguvs"><alias type="video/x-ogg-uvs"/><magic priority="60"><match value="OggS\000.......................UVS " type="string" mask="0xFFFFFFFF00000000000000000000000000000000000000000000000000FFFFFFFF" offset="0"/></magic><sub-class-of type="video/ogg"/></mime-type>
<mime-type type="video/x-oggyuv"><alias type="video/x-ogg-yuv"/><magic priority="60"><match value="OggS\000.......................\001YUV" type="string" mask="0xFFFFFFFF00000000000000000000000000000000000000000000000000FFFFFFFF" offset="0"/></magic><sub-class-of type="video/ogg"/></mime-type>
<mime-type type="video/x-oggrgb"><alias type="video/x-ogg-rgb"/><magic priority="60"><match value="OggS\000.......................\001RGB" type="string" mask="0xFFFFFFFF00000000000000000000000000000000000000000000000000FFFFFFFF" offset="0"/></magic><sub-class-of type="video/ogg"/></mime-type>
<mime-type type="video/quicktime"><magic priority="50"><match value="moov\000" type="string" offset="4"/><match value="mdat\000" type="string" offset="4"/><match value="free\000" type="string" offset="4"/><match value="skip\000" type="string" offset="4"/><match value="pnot\000" type="string" offset="4"/><match value="ftyp" type="string" offset="4"/><match value="\x00\x00\x00\x08wide" type="string" offset="0"/></magic><glob pattern="*.qt"/><glob pattern="*.mov"/><sub-class-of type="application/quicktime"/></mime-type>
<mime-type type="video/vnd.fvt"><glob pattern="*.fvt"/></mime-type>
<mime-type type="video/vnd.mpegurl"><glob pattern="*.mxu"/><glob pattern="*.m4u"/></mime-type>
<mime-type type="video/vnd.ms-playready.media.pyv"><glob pattern="*.pyv"/></mime-type>
<mime-type type="video/vnd.vivo"><glob pattern="*.viv"/></mime-type>
<mime-type type="video/x-f4v"><glob pattern="*.f4v"/></mime-type>
<mime-type type="video/x-flc"><glob pattern="*.flc"/></mime-type>
<mime-type type="video/x-fli"><glob pattern="*.fli"/></mime-type>
<mime-type type="video/x-flv"><magic priority="50"><match value="FLV" type="string" offset="0"/></magic><glob pattern="*.flv"/></mime-type>
<mime-type type="video/x-jng"><magic priority="50"><match value="\x8bJNG" type="string" offset="0"/></magic><glob pattern="*.jng"/></mime-type>
<mime-type type="video/x-m4v"><magic priority="60"><match value="ftypM4V " type="string" offset="4"/><match value="ftypM4VH" type="string" offset="4"/><match value="ftypM4VP" type="string" offset="4"/></magic><glob pattern="*.m4v"/><sub-class-of type="video/mp4"/></mime-type>
<mime-type type="video/x-mng"><magic priority="50"><match value="\x8aMNG" type="string" offset="0"/></magic><glob pattern="*.mng"/></mime-type>
<mime-type type="video/x-ms-asf"><glob pattern="*.asf"/><magic><match value="0x3026b275" type="big32" offset="0"/></magic></mime-type>
<mime-type type="application/x-ms-asx"><glob pattern="*.asx"/><root-XML localName="asx"/><root-XML localName="ASX"/><sub-class-of type="application/xml"/></mime-type>
<mime-type type="video/x-ms-wm"><glob pattern="*.wm"/></mime-type>
<mime-type type="video/x-ms-wmv"><sub-class-of type="video/x-ms-asf"/><glob pattern="*.wmv"/><magic priority="60"><match value="Windows Media Video" type="unicodeLE" offset="0:8192"/><match value="VC-1 Advanced Profile" type="unicodeLE" offset="0:8192"/><match value="wmv2" type="unicodeLE" offset="0:8192"/></magic></mime-type>
<mime-type type="video/x-ms-wmx"><glob pattern="*.wmx"/></mime-type>
<mime-type type="video/x-ms-wvx"><glob pattern="*.wvx"/></mime-type>
<mime-type type="video/x-msvideo"><alias type="video/avi"/><alias type="video/msvideo"/><magic priority="50"><match value="RIFF....AVI " type="string" offset="0" mask="0xFFFFFFFF00000000FFFFFFFF"/><match offset="8" type="string" value="\x41\x56\x49\x20"/></magic><glob pattern="*.avi"/></mime-type>
<mime-type type="video/x-sgi-movie"><magic priority="50"><match value="MOVI\x00" type="string" offset="0"/><match value="MOVI\x01" type="string" offset="0"/><match value="MOVI\x02" type="string" offset="0"/><match value="MOVI\xfe" type="string" offset="0"/><match value="MOVI\xff" type="string" offset="0"/></magic><glob pattern="*.movie"/></mime-type>
<mime-type type="application/x-matroska"><magic priority="40"><match value="0x1A45DFA3" type="string" offset="0"/></magic></mime-type>
<mime-type type="video/x-matroska"><sub-class-of type="application/x-matroska"/><glob pattern="*.mkv"/><magic priority="50"><match value="0x1A45DFA3934282886D6174726F736B61" type="string" offset="0"/></magic></mime-type>
<mime-type type="audio/x-matroska"><sub-class-of type="application/x-matroska"/><glob pattern="*.mka"/></mime-type>
<mime-type type="video/webm"><sub-class-of type="application/x-matroska"/><glob pattern="*.webm"/></mime-type>
<mime-type type="x-conference/x-cooltalk"><glob pattern="*.ice"/></mime-type>
<mime-type type="application/x-fictionbook+xml"><sub-class-of type="application/xml"/><root-XML namespaceURI="http://www.gribuser.ru/xml/fictionbook/2.0" localName="FictionBook"/><glob pattern="*.fb2"/></mime-type>
<mime-type type="text/x-asciidoc"><glob pattern="*.asciidoc"/><glob pattern="*.adoc"/><glob pattern="*.ad"/><glob pattern="*.ad.txt"/><glob pattern="*.adoc.txt"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-d"><glob pattern="*.d"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-haml"><glob pattern="*.haml"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="text/x-haxe"><glob pattern="*.hx"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/x-xliff+xml"><sub-class-of type="application/xml"/><root-XML namespaceURI="urn:oasis:names:tc:xliff:document:1.2" localName="xliff"/><glob pattern="*.xlf"/><glob pattern="*.xliff"/></mime-type>
<mime-type type="application/x-xliff+zip"><sub-class-of type="application/zip"/><glob pattern="*.xlz"/></mime-type>
<mime-type type="text/x-rsrc"><glob pattern="*.r"/><sub-class-of type="text/plain"/></mime-type>
<mime-type type="application/flowfile-v1"><sub-class-of type="application/x-tar"/><magic><match value="flowfile.attributes" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/flowfile-v3"><magic priority="70"><match value="NiFiFF3" type="string" offset="0"/></magic></mime-type>
<mime-type type="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"><glob pattern="*.xlsx"/><sub-class-of type="application/x-tika-ooxml"/><magic priority="60"><match value="PK\003\004" type="string" offset="0"><match value="[Content_Types].xml" type="string" offset="30"><match value="xl/_rels/workbook.xml.rels" type="string" offset="30:4096"/></match></match></magic></mime-type>
<mime-type type="application/vnd.openxmlformats-officedocument.wordprocessingml.document"><glob pattern="*.docx"/><sub-class-of type="application/x-tika-ooxml"/><magic priority="60"><match value="PK\003\004" type="string" offset="0"><match value="[Content_Types].xml" type="string" offset="30"><match value="word/_rels/document.xml.rels" type="string" offset="30:4096"/></match></match></magic></mime-type>
<mime-type type="application/vnd.openxmlformats-officedocument.presentationml.presentation"><glob pattern="*.pptx"/><glob pattern="*.thmx"/><sub-class-of type="application/x-tika-ooxml"/><magic priority="60"><match value="PK\003\004" type="string" offset="0"><match value="[Content_Types].xml" type="string" offset="30"><match value="ppt/slides/_rels/slide" type="string" offset="30:4096"/></match></match></magic></mime-type>
<mime-type type="application/java-archive"><sub-class-of type="application/zip"/><glob pattern="*.jar"/><magic priority="50"><match value="PK\003\004" type="string" offset="0"><match value="META-INF/MANIFEST.MF" type="string" offset="0:1024"/></match></magic></mime-type>
<mime-type type="application/x-tar"><magic priority="60"><match value="ustar  \0" type="string" offset="257"/></magic><glob pattern="*.tar"/></mime-type>
</mime-info>
