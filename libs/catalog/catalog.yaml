# The default catalog: the services that flowsieve tells apart, their applications, and the rules that name a flow.
#
#   domains    A name and everything under it. The longest match wins, and `*` in the leftmost label stands for any run
#              of characters. An application's own domains carry its service, page assets and telemetry included.
#   endpoints  The server's address, for flows that show no listed name. The longest prefix wins. `transport`,
#              `ports` and `hosts` (the last part of the address) narrow it.
#   mediaOf    Takes over the STUN, RTP, DTLS and other UDP flows, except QUIC, that match these applications.
#   protocols  Built-in protocol signatures.
#
# Shared hosting, cloud and CDN suffixes and ranges prove nothing: keep them out. A range that serves several of its
# owner's applications needs a port or host that singles one out. The application `other` means "no particular application".
# An application without rules is known to the models only.
version: 1

# DSCP follows RFC 4594, 8325 and 8622, except that AF1x, AF2x, CS1 and CS2 become DF: older access points put those in
# the background queue. Unattended downloads are LE, and no bulk transfer has priority. Calls and cloud gaming carry
# video, so they are AF41 and leave EF and CS4 to thin flows. `delayMs` is round-trip delay. A `sensitive` service tells
# who is home or ill.
services:
  video-streaming:
    class: entertainment
    dscp: AF31
    needs: { delayMs: 400, jitterMs: 100, lossPercent: 1 }
  live-streaming:
    class: entertainment
    dscp: CS3
    needs: { delayMs: 200, jitterMs: 50, lossPercent: 0.5 }
  music-streaming:
    class: entertainment
    dscp: AF31
    needs: { delayMs: 500, jitterMs: 150, lossPercent: 1 }
  gaming:
    class: entertainment
    dscp: CS4
    needs: { delayMs: 80, jitterMs: 20, lossPercent: 0.5 }
  cloud-gaming:
    class: entertainment
    dscp: AF41
    needs: { delayMs: 50, jitterMs: 10, lossPercent: 0.5 }
  game-download:
    class: entertainment
    dscp: LE
    needs: { delayMs: 1000, jitterMs: 500, lossPercent: 2 }
  chat:
    class: entertainment
    dscp: DF
    needs: { delayMs: 500, jitterMs: 200, lossPercent: 2 }
  calls:
    class: entertainment
    dscp: AF41
    needs: { delayMs: 200, jitterMs: 30, lossPercent: 1 }
  social-media:
    class: entertainment
    dscp: DF
    needs: { delayMs: 400, jitterMs: 150, lossPercent: 2 }
  camera:
    class: home-automation
    dscp: CS3
    needs: { delayMs: 300, jitterMs: 50, lossPercent: 1 }
    sensitive: true
  device-control:
    class: home-automation
    dscp: DF
    needs: { delayMs: 300, jitterMs: 100, lossPercent: 2 }
    sensitive: true
  lock:
    class: home-automation
    dscp: DF
    needs: { delayMs: 300, jitterMs: 100, lossPercent: 1 }
    sensitive: true
  alarm:
    class: home-automation
    dscp: AF41
    needs: { delayMs: 200, jitterMs: 100, lossPercent: 0.5 }
    sensitive: true
  meter:
    class: home-automation
    dscp: DF
    needs: { delayMs: 2000, jitterMs: 1000, lossPercent: 5 }
  climate:
    class: home-automation
    dscp: DF
    needs: { delayMs: 1000, jitterMs: 500, lossPercent: 3 }
    sensitive: true
  voice-assistant:
    class: home-automation
    dscp: AF31
    needs: { delayMs: 200, jitterMs: 50, lossPercent: 1 }
    sensitive: true
  appliance:
    class: home-automation
    dscp: DF
    needs: { delayMs: 1000, jitterMs: 500, lossPercent: 3 }
  firmware-update:
    class: home-automation
    dscp: LE
    needs: { delayMs: 2000, jitterMs: 1000, lossPercent: 3 }
  vital-signs:
    class: health-care
    dscp: AF31
    needs: { delayMs: 300, jitterMs: 100, lossPercent: 0.5 }
    sensitive: true
  body-metrics:
    class: health-care
    dscp: DF
    needs: { delayMs: 2000, jitterMs: 1000, lossPercent: 3 }
    sensitive: true
  fitness-tracker:
    class: health-care
    dscp: DF
    needs: { delayMs: 1000, jitterMs: 500, lossPercent: 3 }
    sensitive: true
  sleep-monitor:
    class: health-care
    dscp: DF
    needs: { delayMs: 2000, jitterMs: 1000, lossPercent: 3 }
    sensitive: true
  emergency-alert:
    class: health-care
    dscp: EF
    needs: { delayMs: 150, jitterMs: 30, lossPercent: 0.1 }
    sensitive: true
  telemedicine:
    class: health-care
    dscp: AF41
    needs: { delayMs: 200, jitterMs: 30, lossPercent: 0.5 }
    sensitive: true
  web:
    class: general
    dscp: DF
    needs: { delayMs: 300, jitterMs: 150, lossPercent: 2 }
  file-transfer:
    class: general
    dscp: DF
    needs: { delayMs: 1000, jitterMs: 500, lossPercent: 2 }
  email:
    class: general
    dscp: DF
    needs: { delayMs: 1000, jitterMs: 500, lossPercent: 3 }
  software-update:
    class: general
    dscp: LE
    needs: { delayMs: 2000, jitterMs: 1000, lossPercent: 3 }
  vpn:
    class: general
    dscp: DF
    needs: { delayMs: 300, jitterMs: 100, lossPercent: 1 }
  network:
    class: general
    dscp: DF
    needs: { delayMs: 200, jitterMs: 100, lossPercent: 1 }

# Public names that Encrypted Client Hello shows in place of the real one. They match nothing.
echPublicNames: [cloudflare-ech.com]

# A web flow whose visible name matches no rule gets this label.
unlistedSites: web/other

applications:
  # --- video-streaming ---
  video-streaming/netflix:
    name: Netflix
    domains: [netflix.com, netflix.net, nflxvideo.net, nflximg.com, nflximg.net, nflxext.com, nflxso.net]
    endpoints:
      # Open Connect, AS2906
      - addresses: [
          23.246.0.0/18, 37.77.184.0/21, 45.57.0.0/17, 64.120.128.0/17, 66.197.128.0/17, 69.53.224.0/19,
          108.175.32.0/20, 185.2.220.0/22, 185.9.188.0/22, 192.173.64.0/18, 198.38.96.0/19, 198.45.48.0/20,
          208.75.76.0/22, '2607:fb10::/32', '2620:10c:7000::/44', '2a00:86c0::/32',
        ]
  video-streaming/youtube:
    name: YouTube
    domains: [
      youtube.com, youtu.be, youtube-nocookie.com, youtubekids.com, googlevideo.com, ytimg.com, yt*.ggpht.com,
      yt*.googleusercontent.com, youtube*.googleapis.com, youtube-ui.l.google.com, wide-youtube.l.google.com,
      ytimg.l.google.com,
    ]
  video-streaming/prime-video:
    name: Prime Video
    domains: [
      primevideo.com, amazonvideo.com, aiv-cdn.net, aiv-delivery.net, pv-cdn.net, atv-*.amazon.com, atv-*.amazon.co.uk,
      atv-*.amazon.de, atv-*.amazon.co.jp, avod*.akamaihd.net,
    ]
  video-streaming/disney-plus:
    name: Disney+
    domains: [disneyplus.com, disney-plus.net, dssott.com, dssedge.com, bamgrid.com, disneystreaming.com]
  video-streaming/hulu:
    name: Hulu
    domains: [hulu.com, huluim.com, hulustream.com, hulu.jp]
  video-streaming/hbo-max:
    name: HBO Max
    domains: [hbomax.com, max.com, hbo.com, hbomaxcdn.com, hbogo.com, h264.io]
  video-streaming/apple-tv:
    name: Apple TV
    domains: [
      tv.apple.com, hls*.itunes.apple.com, play-edge.itunes.apple.com, uts-api.itunes.apple.com, vod-*.itunes.apple.com,
    ]
  video-streaming/paramount-plus:
    name: Paramount+
    domains: [paramountplus.com, pplusstatic.com, cbsaavideo.com, cbsivideo.com]
  video-streaming/peacock:
    name: Peacock
    domains: [peacocktv.com]
  video-streaming/discovery-plus:
    name: discovery+
    domains: [discoveryplus.com, disco-api.com]
  video-streaming/crunchyroll:
    name: Crunchyroll
    domains: [crunchyroll.com, crunchyrollcdn.com, vrv.co]
  video-streaming/vimeo:
    name: Vimeo
    domains: [vimeo.com, vimeocdn.com, vhx.tv, '*vod-adaptive.akamaized.net']
  video-streaming/dailymotion:
    name: Dailymotion
    domains: [dailymotion.com, dmcdn.net, dai.ly]
  video-streaming/plex:
    name: Plex
    domains: [plex.tv, plex.direct, plexapp.com]
  video-streaming/roku:
    name: Roku
    domains: [roku.com]
  video-streaming/tubi:
    name: Tubi
    domains: [tubitv.com, tubi.io, tubi.video]
  video-streaming/bbc-iplayer:
    name: BBC iPlayer
    domains: [
      ibl.api.bbc.co.uk, ibl.api.bbci.co.uk, vod-dash-uk*.akamaized.net, vod-hls-uk*.akamaized.net,
      vs-cmaf-push*.akamaized.net, vs-hls-push*.akamaized.net, bidi.net.uk,
    ]
  video-streaming/itvx:
    name: ITVX
    domains: [itv.com, itvstatic.com]
  video-streaming/channel-4:
    name: Channel 4
    domains: [channel4.com, c4assets.com]
  video-streaming/now:
    name: NOW and Sky Go
    domains: [nowtv.com, nowtv.it, wowtv.de, skygo.sky.com, skycdp.com]
  video-streaming/ard:
    name: ARD Mediathek
    domains: [ardmediathek.de, ard-mcdn.de]
  video-streaming/zdf:
    name: ZDF
    domains: [zdf.de]
  video-streaming/joyn:
    name: Joyn
    domains: [joyn.de, joyn.at]
  video-streaming/france-tv:
    name: france.tv
    domains: [france.tv, ftven.fr]
  video-streaming/canal-plus:
    name: Canal+
    domains: [canalplus.com, canal-plus.com, canalplus-cdn.net]
  video-streaming/raiplay:
    name: RaiPlay
    domains: [raiplay.it]
  video-streaming/viaplay:
    name: Viaplay
    domains: [viaplay.com, viaplay.se, viaplay.dk, viaplay.no, viaplay.fi]
  video-streaming/globoplay:
    name: Globoplay
    domains: [globoplay.globo.com, video.globo.com]
  video-streaming/vix:
    name: ViX
    domains: [vix.com]
  video-streaming/hotstar:
    name: JioHotstar
    domains: [hotstar.com, hotstarext.com, jiocinema.com]
  video-streaming/zee5:
    name: ZEE5
    domains: [zee5.com]
  video-streaming/sonyliv:
    name: Sony LIV
    domains: [sonyliv.com]
  video-streaming/iqiyi:
    name: iQIYI
    domains: [iqiyi.com, iq.com, iqiyipic.com, qiyi.com, qiyipic.com, qy.net]
  video-streaming/youku:
    name: Youku
    domains: [youku.com, youku.tv, ykimg.com]
  video-streaming/tencent-video:
    name: Tencent Video
    domains: [v.qq.com, video.qq.com, wetv.vip, wetvinfo.com]
  video-streaming/bilibili:
    name: Bilibili
    domains: [
      bilibili.com, bilibili.tv, bilivideo.com, bilivideo.cn, biliapi.net, biliapi.com, hdslb.com, upos-*.akamaized.net,
    ]
  video-streaming/niconico:
    name: Niconico
    domains: [nicovideo.jp, nimg.jp, dmc.nico]
  video-streaming/u-next:
    name: U-NEXT
    domains: [unext.jp]
  video-streaming/tving:
    name: TVING
    domains: [tving.com]
  video-streaming/viu:
    name: Viu
    domains: [viu.com]
  video-streaming/shahid:
    name: Shahid
    domains: [shahid.net, shahid.mbc.net]
  video-streaming/showmax:
    name: Showmax
    domains: [showmax.com]
  video-streaming/stan:
    name: Stan
    domains: [stan.com.au]
  video-streaming/kinopoisk:
    name: Kinopoisk
    domains: [kinopoisk.ru]
  video-streaming/rutube:
    name: Rutube
    domains: [rutube.ru]

  # --- live-streaming ---
  live-streaming/iptv:
    name: IPTV
    protocols: [mpeg-ts]
  live-streaming/twitch:
    name: Twitch
    domains: [twitch.tv, ttvnw.net, jtvnw.net, twitchcdn.net, twitchsvc.net, ext-twitch.tv]
    endpoints:
      # AS46489
      - addresses: [45.113.128.0/22, 52.223.192.0/18, 99.181.64.0/18, 185.42.204.0/22, 192.16.64.0/21, 199.9.248.0/21]
  live-streaming/kick:
    name: Kick
    domains: [kick.com]
  live-streaming/youtube-tv:
    name: YouTube TV
    domains: [tv.youtube.com]
  live-streaming/dazn:
    name: DAZN
    domains: [dazn.com, indazn.com, dazn-api.com, daznservices.com]
  live-streaming/espn:
    name: ESPN streams
    domains: [plus.espn.com, watch.espn.com, media.video-cdn.espn.com]
  live-streaming/f1-tv:
    name: F1 TV
    domains: [f1tv.formula1.com]
  live-streaming/sling:
    name: Sling TV
    domains: [sling.com, movetv.com]
  live-streaming/fubo:
    name: Fubo
    domains: [fubo.tv]
  live-streaming/pluto-tv:
    name: Pluto TV
    domains: [pluto.tv, plutotv.net]
  live-streaming/zattoo:
    name: Zattoo
    domains: [zattoo.com, zahs.tv]
  live-streaming/waipu:
    name: waipu.tv
    domains: [waipu.tv]
  live-streaming/molotov:
    name: Molotov
    domains: [molotov.tv]
  live-streaming/abema:
    name: ABEMA
    domains: [abema.tv, abema.io, '*-abematv.akamaized.net']
  live-streaming/kayo:
    name: Kayo Sports
    domains: [kayosports.com.au]
  live-streaming/soop:
    name: SOOP
    domains: [sooplive.co.kr, sooplive.com, afreecatv.com]
  live-streaming/chzzk:
    name: CHZZK
    domains: [chzzk.naver.com]
  live-streaming/douyu:
    name: Douyu
    domains: [douyu.com, douyucdn.cn]
  live-streaming/huya:
    name: Huya
    domains: [huya.com]
  live-streaming/bigo-live:
    name: Bigo Live
    domains: [bigo.tv, bigolive.tv]

  # --- music-streaming ---
  music-streaming/spotify:
    name: Spotify
    domains: [
      spotify.com, scdn.co, spotifycdn.com, spotifycdn.net, pscdn.co, spoti.fi, spotify.link, spotify.map.fastly.net,
      '*-spotify-com.akamaized.net',
    ]
    endpoints:
      # The load balancers of Spotify's API
      - addresses: [35.186.224.0/26, '2600:1901:1::/48']
  music-streaming/apple-music:
    name: Apple Music
    domains: [
      music.apple.com, aod*.itunes.apple.com, audio-ssl.itunes.apple.com, streamingaudio.itunes.apple.com,
      radio.itunes.apple.com,
    ]
  music-streaming/apple-podcasts:
    name: Apple Podcasts
    domains: [podcasts.apple.com]
  music-streaming/youtube-music:
    name: YouTube Music
    domains: [music.youtube.com]
  music-streaming/google-music:
    name: Google Play Music
    domains: [music.google.com]
  music-streaming/amazon-music:
    name: Amazon Music
    domains: [
      music.amazon.com, music.amazon.co.uk, music.amazon.de, music.amazon.co.jp, music.amazon.in, music.amazon.dev,
      music.a2z.com, amazonmusic.com,
    ]
  music-streaming/deezer:
    name: Deezer
    domains: [deezer.com, dzcdn.net]
  music-streaming/tidal:
    name: Tidal
    domains: [tidal.com, tidalhifi.com]
  music-streaming/soundcloud:
    name: SoundCloud
    domains: [soundcloud.com, sndcdn.com, soundcloud.cloud]
  music-streaming/pandora:
    name: Pandora
    domains: [pandora.com, p-cdn.com, p-cdn.us]
  music-streaming/qobuz:
    name: Qobuz
    domains: [qobuz.com, streaming-qobuz-*.akamaized.net]
  music-streaming/siriusxm:
    name: SiriusXM
    domains: [siriusxm.com]
  music-streaming/iheart:
    name: iHeartRadio
    domains: [iheart.com, ihrhls.com]
  music-streaming/tunein:
    name: TuneIn
    domains: [tunein.com, radiotime.com]
  music-streaming/audible:
    name: Audible
    domains: [audible.com, audible.co.uk, audible.de]
  music-streaming/bandcamp:
    name: Bandcamp
    domains: [bandcamp.com, bcbits.com]
  music-streaming/sonos:
    name: Sonos
    domains: [sonos.com, sonos.radio]
  music-streaming/jiosaavn:
    name: JioSaavn
    domains: [jiosaavn.com, saavn.com, saavncdn.com]
  music-streaming/anghami:
    name: Anghami
    domains: [anghami.com]
  music-streaming/qq-music:
    name: QQ Music
    domains: [y.qq.com, qqmusic.qq.com]
  music-streaming/netease-music:
    name: NetEase Cloud Music
    domains: [music.163.com, music.126.net]
  music-streaming/yandex-music:
    name: Yandex Music
    domains: [music.yandex.ru, music.yandex.net, music.yandex.com]

  # --- gaming ---
  gaming/steam:
    name: Steam
    domains: [
      steampowered.com, steamcommunity.com, steamstatic.com, steamserver.net, steamgames.com, steam-chat.com,
      steamusercontent.com, valvesoftware.com, valve.net, dota2.com, counter-strike.net, steamcommunity-a.akamaihd.net,
      steamstore-a.akamaihd.net,
    ]
    endpoints:
      # Valve, AS32590: game servers and relays
      - addresses: [
          103.10.124.0/23, 146.66.152.0/21, 155.133.224.0/19, 162.254.192.0/21, 185.25.180.0/22, 192.69.96.0/22,
          205.196.6.0/24, 208.64.200.0/22, 208.78.164.0/22, '2a01:bc80::/32',
        ]
        transport: udp
      # Valve: the client's connection manager
      - addresses: [
          103.10.124.0/23, 146.66.152.0/21, 155.133.224.0/19, 162.254.192.0/21, 185.25.180.0/22, 192.69.96.0/22,
          205.196.6.0/24, 208.64.200.0/22, 208.78.164.0/22, '2a01:bc80::/32',
        ]
        transport: tcp
        ports: [27015-27050]
  gaming/epic:
    name: Epic Games and Fortnite
    domains: [epicgames.com, epicgames.dev, epicgames.net, fortnite.com, unrealengine.com, easyanticheat.net]
  gaming/xbox:
    name: Xbox network
    domains: [xboxlive.com, xbox.com, xboxservices.com, gamepass.com]
  gaming/playstation:
    name: PlayStation Network
    domains: [playstation.com, playstation.net, sonyentertainmentnetwork.com]
  gaming/nintendo:
    name: Nintendo
    domains: [nintendo.com, nintendo.net, nintendo.co.jp, nintendo-europe.com, nintendoswitch.com]
  gaming/battle-net:
    name: Battle.net
    domains: [battle.net, blizzard.com, battlenet.com.cn, worldofwarcraft.com, bnet*.akamaihd.net]
    endpoints:
      # Blizzard, AS57976
      - addresses: [5.42.160.0/19, 24.105.0.0/18, 37.244.0.0/18, 137.221.64.0/18, 185.60.112.0/22]
        transport: udp
      - addresses: [5.42.160.0/19, 24.105.0.0/18, 37.244.0.0/18, 137.221.64.0/18, 185.60.112.0/22]
        transport: tcp
        ports: [1119, 3724]
  gaming/call-of-duty:
    name: Call of Duty
    domains: [callofduty.com, activision.com, demonware.net]
    endpoints:
      # Demonware, AS60229
      - addresses: [185.34.104.0/22]
  gaming/riot:
    name: Riot Games
    domains: [riotgames.com, leagueoflegends.com, playvalorant.com, pvp.net, rgpub.io]
    endpoints:
      # Riot Direct, AS6507
      - addresses: [
          43.229.64.0/22, 45.7.36.0/22, 45.250.208.0/22, 104.160.128.0/19, 162.249.72.0/21, 185.40.64.0/22,
          192.64.168.0/21,
        ]
  gaming/roblox:
    name: Roblox
    domains: [roblox.com, rbxcdn.com, rbx.com]
    endpoints:
      # AS22697
      - addresses: [128.116.0.0/17]
  gaming/minecraft:
    name: Minecraft
    domains: [minecraft.net, minecraftservices.com, minecraft-services.net, mojang.com, hypixel.net]
  gaming/ea:
    name: Electronic Arts
    domains: [ea.com, origin.com, easports.com, eaassets-a.akamaihd.net]
  gaming/ubisoft:
    name: Ubisoft
    domains: [ubisoft.com, ubi.com, ubisoftconnect.com]
  gaming/rockstar:
    name: Rockstar Games
    domains: [rockstargames.com]
  gaming/genshin-impact:
    name: Genshin Impact and other HoYoverse games
    domains: [hoyoverse.com, mihoyo.com, hoyolab.com, yuanshen.com]
  gaming/netease:
    name: NetEase Games
    domains: [neteasegames.com, easebar.com, game.163.com]
  gaming/tencent:
    name: Tencent Games
    domains: [tencentgames.com, game.qq.com, pvp.qq.com, gcloud.qq.com, gcloudcs.com, levelinfinite.com]
  gaming/pubg:
    name: PUBG
    domains: [pubg.com, pubgmobile.com, playbattlegrounds.com, igamecj.com, battlegroundsmobileindia.com]
  gaming/free-fire:
    name: Garena Free Fire
    domains: [garena.com, garenanow.com, freefiremobile.com]
  gaming/mobile-legends:
    name: Mobile Legends
    domains: [mobilelegends.com, moonton.com, youngjoygame.com]
  gaming/supercell:
    name: Supercell games
    domains: [
      supercell.com, clashofclans.com, clashroyale.com, clashroyaleapp.com, brawlstars.com, brawlstarsgame.com,
      haydaygame.com,
    ]
  gaming/king:
    name: Candy Crush and other King games
    domains: [king.com, midasplayer.com]
  gaming/pokemon-go:
    name: Pokémon GO
    domains: [nianticlabs.com, pokemongolive.com, pokemongo.com]
  gaming/rocket-league:
    name: Rocket League
    domains: [rocketleague.com, psyonix.com, psynet.gg]
  gaming/destiny:
    name: Destiny
    domains: [bungie.net]
  gaming/final-fantasy-xiv:
    name: Final Fantasy XIV
    domains: [finalfantasyxiv.com, ffxiv.com]
  gaming/war-thunder:
    name: War Thunder
    domains: [warthunder.com, gaijin.net, gaijinent.com]
  gaming/wargaming:
    name: Wargaming
    domains: [wargaming.net, worldoftanks.com, worldoftanks.eu, worldofwarships.com]
  gaming/runescape:
    name: RuneScape
    domains: [runescape.com, jagex.com]
  gaming/toca-boca:
    name: Toca Boca
    domains: [tocaboca.com]
  gaming/chess-com:
    name: Chess.com
    domains: [chess.com, chesscomfiles.com]
  gaming/gog:
    name: GOG
    domains: [gog.com, gog-statics.com]
  gaming/other:
    name: Other games
    domains: [photonengine.com, photonengine.io, exitgames.com, playfabapi.com]

  # --- cloud-gaming ---
  cloud-gaming/geforce-now:
    name: GeForce NOW
    domains: [geforcenow.com, nvidiagrid.net]
  cloud-gaming/xbox:
    name: Xbox Cloud Gaming
    domains: [gssv-play-prod.xboxlive.com]
  cloud-gaming/luna:
    name: Amazon Luna
    domains: [luna.amazon.com, luna.amazon.co.uk, luna.amazon.de]
  cloud-gaming/boosteroid:
    name: Boosteroid
    domains: [boosteroid.com]
  cloud-gaming/shadow:
    name: Shadow PC
    domains: [shadow.tech]
  cloud-gaming/parsec:
    name: Parsec
    domains: [parsec.app, parsecgaming.com]
  cloud-gaming/blacknut:
    name: Blacknut
    domains: [blacknut.com]

  # --- game-download ---
  game-download/steam:
    name: Steam downloads
    domains: [
      steamcontent.com, cs.steampowered.com, content*.steampowered.com, client-download.steampowered.com,
      client-update.steamstatic.com, steampipe.akamaized.net, steamcdn-a.akamaihd.net,
    ]
    endpoints:
      # Valve, AS32590: content servers
      - addresses: [
          103.10.124.0/23, 146.66.152.0/21, 155.133.224.0/19, 162.254.192.0/21, 185.25.180.0/22, 192.69.96.0/22,
          205.196.6.0/24, 208.64.200.0/22, 208.78.164.0/22, '2a01:bc80::/32',
        ]
        transport: tcp
        ports: [80, 443]
  game-download/epic:
    name: Epic Games downloads
    domains: [
      download*.epicgames.com, fastly-download.epicgames.com, epicgamescdn.com, egdownload.fastly-edge.com,
      epicgames-download*.akamaized.net,
    ]
  game-download/xbox:
    name: Xbox downloads
    domains: [assets*.xboxlive.com, xvcf*.xboxlive.com, d1.xboxlive.com, d2.xboxlive.com, dlassets*.xboxlive.com]
  game-download/playstation:
    name: PlayStation downloads
    domains: [dl.playstation.net, update.playstation.net]
  game-download/nintendo:
    name: Nintendo downloads
    domains: [d4c.nintendo.net, cdn.nintendo.net]
  game-download/battle-net:
    name: Battle.net downloads
    domains: [
      cdn.blizzard.com, dist.blizzard.com, level3.blizzard.com, llnw.blizzard.com, edgecast.blizzard.com,
      blzddist*.akamaihd.net,
    ]
  game-download/riot:
    name: Riot Games downloads
    domains: [riotcdn.net, l3cdn.riotgames.com]
  game-download/ea:
    name: EA downloads
    domains: [origin-a.akamaihd.net, lvlt.cdn.ea.com]
  game-download/ubisoft:
    name: Ubisoft downloads
    domains: [cdn.ubi.com]
  game-download/rockstar:
    name: Rockstar downloads
    domains: [patches.rockstargames.com]
  game-download/genshin-impact:
    name: HoYoverse downloads
    domains: [autopatch*.yuanshen.com, autopatch*.starrails.com]
  game-download/roblox:
    name: Roblox installer
    domains: [setup*.rbxcdn.com, setup.roblox.com]
  game-download/minecraft:
    name: Minecraft downloads
    domains: [resources.download.minecraft.net, libraries.minecraft.net, piston-data.mojang.com]
  game-download/gog:
    name: GOG downloads
    domains: [cdn.gog.com, gog-cdn*.gog.com]

  # --- chat ---
  chat/whatsapp:
    name: WhatsApp
    domains: [whatsapp.com, whatsapp.net, wa.me]
    protocols: [whatsapp]
    endpoints:
      # Meta, AS32934
      - addresses: &meta [
          31.13.24.0/21, 31.13.64.0/18, 57.144.0.0/14, 66.220.144.0/20, 69.63.176.0/20, 69.171.224.0/19,
          102.132.96.0/20, 129.134.0.0/16, 157.240.0.0/16, 163.70.128.0/17, 173.252.64.0/18, 179.60.192.0/22,
          185.60.216.0/22, '2a03:2880::/32',
        ]
        transport: tcp
        ports: [5222]
      # Meta gives each application the same host numbers at every site.
      - { addresses: *meta, hosts: [x.x.x.54, x.x.x.60, x.x.x.61, 'x::167', 'x::7260'] }
  chat/messenger:
    name: Messenger
    domains: [
      messenger.com, m.me, msngr.com, edge-mqtt.facebook.com, edge-chat.facebook.com, '*-edge-chat.facebook.com',
      mqtt.c10r.facebook.com,
    ]
  chat/telegram:
    name: Telegram
    domains: [telegram.org, telegram.me, t.me, telegram-cdn.org, cdn-telegram.org, telesco.pe, tdesktop.com]
    endpoints:
      # core.telegram.org/resources/cidr.txt
      - addresses: [
          91.105.192.0/23, 91.108.4.0/22, 91.108.8.0/22, 91.108.12.0/22, 91.108.16.0/22, 91.108.20.0/22, 91.108.56.0/22,
          149.154.160.0/20, 185.76.151.0/24, '2001:67c:4e8::/48', '2001:b28:f23c::/48', '2001:b28:f23d::/48',
          '2001:b28:f23f::/48', '2a0a:f280::/32',
        ]
  chat/signal:
    name: Signal
    domains: [signal.org, whispersystems.org, signal.me, signal.group, signal.art]
    endpoints:
      # The fixed addresses of chat.signal.org
      - addresses: [13.248.212.111, 76.223.92.165]
  chat/discord:
    name: Discord
    domains: [discord.com, discord.gg, discordapp.com, discordapp.net, discordcdn.com, discordstatus.com]
    endpoints:
      # Single addresses that Cloudflare reserves for Discord
      - addresses: [
          162.159.128.232/31, 162.159.129.232/31, 162.159.130.232/31, 162.159.130.234, 162.159.133.232/31,
          162.159.133.234, 162.159.134.232/31, 162.159.134.234, 162.159.135.232/31, 162.159.135.234, 162.159.136.232,
          162.159.136.234, 162.159.137.232, 162.159.138.232,
        ]
  chat/teams:
    name: Microsoft Teams
    domains: [
      teams.microsoft.com, teams.live.com, teams.office.com, teams.cloud.microsoft, teams.cdn.office.net,
      teams.skype.com, teams.static.microsoft, lync.com, teams-msgapi.trafficmanager.net,
    ]
    endpoints:
      # Microsoft 365 endpoint list, ID 12
      - addresses: [
          52.112.0.0/14, 52.122.0.0/15, '2603:1027::/48', '2603:1037::/48', '2603:1047::/48', '2603:1057::/48',
          '2603:1063::/38', '2620:1ec:6::/48', '2620:1ec:42::132',
        ]
  chat/skype:
    name: Skype
    domains: [skype.com, skype.net, skypeassets.com, messenger.live.com]
    endpoints:
      # The fixed addresses of edge.skype.com
      - addresses: [13.107.3.128, 13.107.254.128, '2620:1ec:42::133']
  chat/slack:
    name: Slack
    domains: [slack.com, slack-edge.com, slack-msgs.com, slack-files.com, slack-imgs.com, slackb.com]
  chat/wechat:
    name: WeChat
    domains: [
      wechat.com, wechatapp.com, weixin.com, weixin.qq.com, wx.qq.com, servicewechat.com, wx.qlogo.cn, mmbiz.qpic.cn,
      mmsns.qpic.cn,
    ]
  chat/qq:
    name: QQ
    domains: [im.qq.com, msfwifi.3g.qq.com, msfxg.3g.qq.com, gchat.qpic.cn]
  chat/line:
    name: LINE
    domains: [line.me, line-apps.com, line-scdn.net, line.naver.jp]
  chat/kakaotalk:
    name: KakaoTalk
    domains: [talk.kakao.com, katalk.kakao.com, loco.kakao.com, talk.kakaocdn.net]
  chat/viber:
    name: Viber
    domains: [viber.com]
  chat/imo:
    name: imo
    domains: [imo.im, imoim.app]
  chat/zalo:
    name: Zalo
    domains: [zalo.me, zaloapp.com, zadn.vn, zdn.vn]
  chat/imessage:
    name: iMessage
    domains: [ess.apple.com]
  chat/google-chat:
    name: Google Chat
    domains: [chat.google.com, dynamite*.clients6.google.com]
  chat/google-messages:
    name: Google Messages
    domains: [messages.google.com, instantmessaging-pa.googleapis.com, telephony.goog]
  chat/hangouts:
    name: Google Hangouts
    domains: [hangouts.google.com, talk.google.com, talkgadget.google.com]
  chat/threema:
    name: Threema
    domains: [threema.ch, threema.com]
  chat/matrix:
    name: Matrix and Element
    domains: [matrix.org, element.io]
  chat/aim:
    name: AIM
    domains: [aim.com, oscar.aol.com]
  chat/icq:
    name: ICQ
    domains: [icq.com, icq.net]

  # --- calls ---
  calls/zoom:
    name: Zoom
    domains: [zoom.us, zoom.com, zoomgov.com, zoom.com.cn]
    protocols: [zoom-media]
    endpoints:
      # Zoom's firewall list, without its slices of public clouds
      - addresses: [
          103.122.166.0/23, 134.224.0.0/16, 137.66.128.0/17, 144.195.0.0/16, 147.124.96.0/19, 149.137.0.0/17,
          156.45.0.0/17, 159.124.0.0/16, 161.199.136.0/22, 162.12.232.0/22, 162.255.36.0/22, 166.108.64.0/18,
          168.140.0.0/17, 170.114.0.0/16, 173.231.80.0/20, 192.204.12.0/23, 198.251.128.0/17, 204.80.104.0/21,
          206.247.0.0/16, '2407:30c0::/32', '2620:123:2000::/40',
        ]
  calls/webex:
    name: Webex
    domains: [webex.com, wbx2.com, webexcontent.com, webexapis.com, ciscospark.com]
    endpoints:
      # Cisco's Webex network requirements, without the Azure ranges
      - addresses: [
          23.89.0.0/16, 62.109.192.0/18, 64.68.96.0/19, 66.114.160.0/20, 66.163.32.0/19, 69.26.160.0/19,
          114.29.192.0/19, 144.196.0.0/16, 150.253.128.0/17, 163.129.0.0/17, 170.72.0.0/16, 170.133.128.0/18,
          173.39.224.0/19, 173.243.0.0/20, 207.182.160.0/19, 209.197.192.0/19, 210.4.192.0/20, 216.151.128.0/19,
        ]
  calls/google-meet:
    name: Google Meet
    domains: [
      meet.google.com, meetings.googleapis.com, meetings.clients6.google.com, hangouts.googleapis.com,
      hangouts.clients6.google.com, meet.turns.goog, duo.google.com,
    ]
    endpoints:
      # Google's published Meet media ranges
      - addresses: [
          74.125.250.0/24, 74.125.247.128/32, 142.250.82.0/24, '2001:4860:4864:5::/64', '2001:4860:4864:6::/64',
        ]
  calls/teams:
    name: Microsoft Teams calls
    domains: [
      relay.teams.microsoft.com, tr.teams.microsoft.com, turn.teams.microsoft.com, flightproxy.teams.microsoft.com,
      relay.teams.cloud.microsoft,
    ]
    mediaOf: [chat/teams]
    endpoints:
      # Microsoft 365 endpoint list, ID 11
      - addresses: [52.112.0.0/14, 52.122.0.0/15, '2603:1063::/38']
        transport: udp
        ports: [3478-3481]
  calls/skype:
    name: Skype calls
    domains: [relay.skype.com, tr.skype.com, turn.skype.com]
    mediaOf: [chat/skype]
  calls/whatsapp:
    name: WhatsApp calls
    mediaOf: [chat/whatsapp]
  calls/messenger:
    name: Messenger calls
    domains: [edge-stun.facebook.com, stun.fbsbx.com]
    mediaOf: [chat/messenger, social-media/facebook]
    endpoints:
      # Meta, AS32934. Its port 3478 is left out, since WhatsApp's relays use that too.
      - addresses: [
          31.13.24.0/21, 31.13.64.0/18, 57.144.0.0/14, 66.220.144.0/20, 69.63.176.0/20, 69.171.224.0/19,
          102.132.96.0/20, 129.134.0.0/16, 157.240.0.0/16, 163.70.128.0/17, 173.252.64.0/18, 179.60.192.0/22,
          185.60.216.0/22, '2a03:2880::/32',
        ]
        transport: udp
        ports: [40003]
  calls/facetime:
    name: FaceTime
    domains: [facetime.apple.com]
    endpoints:
      # Apple, AS714
      - addresses: [17.0.0.0/8, '2403:300::/32', '2620:149::/32', '2a01:b740::/32']
        transport: udp
        ports: [3478-3497, 16384-16387, 16393-16402]
  calls/telegram:
    name: Telegram calls
    mediaOf: [chat/telegram]
  calls/signal:
    name: Signal calls
    domains: [voip.signal.org, turn*.signal.org, turn*.whispersystems.org]
    mediaOf: [chat/signal]
  calls/discord:
    name: Discord voice
    domains: [discord.media]
    mediaOf: [chat/discord]
    protocols: [discord-voice]
    endpoints:
      # Discord's voice servers, announced by AS49544
      - addresses: [66.22.192.0/18]
        transport: udp
      # Single addresses that Cloudflare reserves for discord.media
      - addresses: [
          162.159.128.235, 162.159.129.235, 162.159.130.235, 162.159.137.234, 162.159.138.234, '2606:4700:7::a29f:80eb',
          '2606:4700:7::a29f:81eb', '2606:4700:7::a29f:82eb', '2606:4700:7::a29f:89ea', '2606:4700:7::a29f:8aea',
        ]
  calls/slack:
    name: Slack huddles
    mediaOf: [chat/slack]
  calls/wechat:
    name: WeChat calls
    mediaOf: [chat/wechat]
  calls/line:
    name: LINE calls
    mediaOf: [chat/line]
  calls/kakaotalk:
    name: KakaoTalk calls
    mediaOf: [chat/kakaotalk]
  calls/viber:
    name: Viber calls
    mediaOf: [chat/viber]
  calls/imo:
    name: imo calls
    mediaOf: [chat/imo]
  calls/zalo:
    name: Zalo calls
    mediaOf: [chat/zalo]
  calls/hangouts:
    name: Google Hangouts calls
    mediaOf: [chat/hangouts]
  calls/google-voice:
    name: Google Voice
    domains: [voice.google.com]
    endpoints:
      # Google's published Voice media ranges
      - addresses: [74.125.39.0/24, '2001:4860:4864:2::/64']
  calls/wifi-calling:
    name: Wi-Fi calling
    domains: [pub.3gppnetwork.org, epdg.epc.att.net, wo.vzwwo.com]
  calls/ringcentral:
    name: RingCentral
    domains: [ringcentral.com]
    endpoints:
      # RingCentral's published supernets, AS40627
      - addresses: [
          66.81.240.0/20, 80.81.128.0/20, 103.44.68.0/22, 104.245.56.0/21, 185.23.248.0/22, 192.209.24.0/21,
          199.68.212.0/22, 199.255.120.0/22, 208.87.40.0/22,
        ]
  calls/goto-meeting:
    name: GoTo Meeting
    domains: [gotomeeting.com, gotowebinar.com, meet.goto.com]
  calls/jitsi:
    name: Jitsi Meet
    domains: [jit.si, jitsi.net, 8x8.vc]
  calls/whereby:
    name: Whereby
    domains: [whereby.com, appearin.net]
  calls/tencent-meeting:
    name: Tencent Meeting
    domains: [meeting.tencent.com, meeting.qq.com, voovmeeting.com]
  calls/teamspeak:
    name: TeamSpeak
    domains: [teamspeak.com, myteamspeak.com]
  calls/vonage:
    name: Vonage
    domains: [vonage.com, vonage.net]
  calls/ooma:
    name: Ooma
    domains: [ooma.com]
  calls/voipbuster:
    name: VoipBuster
    domains: [voipbuster.com]
  calls/other:
    name: Other calls
    domains: [stun*.l.google.com, stun.cloudflare.com, turn.cloudflare.com, stun.twilio.com, turn.twilio.com, agora.io]
    protocols: [stun, rtp, sip]
    endpoints:
      # Google's public STUN server, which any application may use, lies inside Meet's ranges
      - addresses: [74.125.250.129/32, '2001:4860:4864:5:8000::1/128']

  # --- social-media ---
  social-media/facebook:
    name: Facebook
    domains: [
      facebook.com, facebook.net, fb.com, fb.me, fb.watch, fbcdn.net, fbsbx.com, fbpigeon.com, fbcdn-*.akamaihd.net,
      fbstatic-a.akamaihd.net, fbexternal-a.akamaihd.net,
    ]
  social-media/instagram:
    name: Instagram
    domains: [instagram.com, cdninstagram.com, ig.me, instagr.am, instagram.c10r.facebook.com, igcdn-*.akamaihd.net]
  social-media/threads:
    name: Threads
    domains: [threads.net, threads.com]
  social-media/tiktok:
    name: TikTok
    domains: [
      tiktok.com, tiktokv.com, tiktokv.us, tiktokv.eu, tiktokw.us, tiktokw.eu, tiktokcdn.com, tiktokcdn-us.com,
      tiktokcdn-eu.com, ttwstatic.com, ttlivecdn.com, byteoversea.com, ibytedtos.com, ibyteimg.com, muscdn.com,
      musical.ly,
    ]
  social-media/douyin:
    name: Douyin
    domains: [douyin.com, douyinvod.com, douyinpic.com, douyincdn.com, douyinstatic.com, amemv.com]
  social-media/snapchat:
    name: Snapchat
    domains: [
      snapchat.com, snap.com, snapkit.com, sc-cdn.net, sc-static.net, sc-gw.com, sc-prod.net,
      feelinsonice-hrd.appspot.com,
    ]
  social-media/x:
    name: X
    domains: [x.com, twitter.com, twimg.com, t.co, pscp.tv]
    endpoints:
      # AS13414
      - addresses: [104.244.40.0/21, 192.133.76.0/22, 199.16.156.0/22, 199.59.148.0/22]
  social-media/reddit:
    name: Reddit
    domains: [reddit.com, redd.it, redditmedia.com, redditstatic.com, reddit.map.fastly.net]
  social-media/pinterest:
    name: Pinterest
    domains: [
      pinterest.com, pinimg.com, pin.it, pinterest.co.uk, pinterest.de, pinterest.fr, pinterest.es, pinterest.it,
      pinterest.ca, pinterest.jp, pinterest.com.au, pinterest.com.mx,
    ]
  social-media/linkedin:
    name: LinkedIn
    domains: [linkedin.com, licdn.com, lnkd.in]
    endpoints:
      # AS14413
      - addresses: [108.174.0.0/20]
  social-media/tumblr:
    name: Tumblr
    domains: [tumblr.com]
  social-media/bluesky:
    name: Bluesky
    domains: [bsky.app, bsky.social, bsky.network]
  social-media/mastodon:
    name: Mastodon
    domains: [mastodon.social, mastodon.online, joinmastodon.org]
  social-media/vk:
    name: VK
    domains: [vk.com, vk.ru, vk.me, userapi.com, vkuser.net, vkuservideo.net, vk-cdn.net]
  social-media/ok:
    name: Odnoklassniki
    domains: [ok.ru, okcdn.ru, odnoklassniki.ru]
  social-media/weibo:
    name: Weibo
    domains: [weibo.com, weibo.cn, weibocdn.com, sinaimg.cn]
  social-media/xiaohongshu:
    name: Xiaohongshu
    domains: [xiaohongshu.com, xhscdn.com]
  social-media/kuaishou:
    name: Kuaishou and Kwai
    domains: [kuaishou.com, kwai.com, kwai.net, kwaicdn.com, yximgs.com, gifshow.com]
  social-media/likee:
    name: Likee
    domains: [likee.video, like.video]
  social-media/sharechat:
    name: ShareChat
    domains: [sharechat.com]
  social-media/nextdoor:
    name: Nextdoor
    domains: [nextdoor.com]

  # --- camera ---
  camera/ring:
    name: Ring
    domains: [ring.com, ring.devices.a2z.com, rings.solutions]
  camera/nest:
    name: Nest Cam
    domains: [dropcam.com, camera.home.nest.com]
  camera/arlo:
    name: Arlo
    domains: [arlo.com, arlo.netgear.com, arloxcld.com]
  camera/blink:
    name: Blink
    domains: [immedia-semi.com, blinkforhome.com]
  camera/wyze:
    name: Wyze
    domains: [wyze.com, wyzecam.com]
  camera/eufy:
    name: eufy Security
    domains: [eufy.com, security-*.eufylife.com]
  camera/tp-link:
    name: TP-Link Tapo and Kasa cameras
    domains: [
      dcipc.i.tplinknbu.com, euw1-rtsp-*.tplinknbu.com, use1-rtsp-*.tplinknbu.com, aps1-rtsp-*.tplinknbu.com,
      euw1-relay-*.tplinknbu.com, use1-relay-*.tplinknbu.com, aps1-relay-*.tplinknbu.com,
      '*-relay-dcipc.i.tplinknbu.com',
    ]
  camera/d-link:
    name: D-Link cameras
  camera/xiaomi:
    name: Xiaomi cameras
  camera/yi:
    name: YI and Kami
    domains: [xiaoyi.com, xiaoyi.com.tw, yitechnology.com, kamihome.com]
  camera/reolink:
    name: Reolink
    domains: [reolink.com]
  camera/ezviz:
    name: EZVIZ
    domains: [ezviz.com, ezvizlife.com, ezviz7.com, ys7.com]
  camera/hikvision:
    name: Hik-Connect
    domains: [hik-connect.com, hikvision.com]
  camera/imou:
    name: Imou and Dahua
    domains: [imou.com, imoulife.com, easy4ip.com, easy4ipcloud.com, lechange.com]
  camera/foscam:
    name: Foscam
    domains: [foscam.com, myfoscam.com, myfoscam.org]
  camera/amcrest:
    name: Amcrest
    domains: [amcrest.com, amcrestcloud.com, amcrestview.com]
  camera/nanit:
    name: Nanit
    domains: [nanit.com]
  camera/other:
    name: Other cameras
    domains: [iotcplatform.com, kalayservice.com]
    protocols: [rtsp]

  # --- device-control ---
  device-control/philips-hue:
    name: Philips Hue
    domains: [meethue.com, philips-hue.com, ecdinterface.philips.com, cpp.philips.com]
  device-control/smartthings:
    name: SmartThings
    domains: [smartthings.com, samsungiotcloud.com]
  device-control/tp-link:
    name: TP-Link Kasa and Tapo
    domains: [tplinkcloud.com, tplinknbu.com, tplinkra.com, kasasmart.com, tapo.com]
  device-control/tuya:
    name: Tuya and Smart Life
    domains: [tuya.com, tuyaeu.com, tuyaus.com, tuyacn.com, tuyain.com, iotbing.com]
  device-control/xiaomi:
    name: Xiaomi Home
    domains: [io.mi.com, iot.mi.com, home.mi.com, mijia.tech]
  device-control/d-link:
    name: mydlink
    domains: [mydlink.com, dlink.com, dlink.com.tw]
  device-control/wemo:
    name: Wemo
    domains: [xbcs.net, wemo.com, wemo2.com]
  device-control/edimax:
    name: Edimax
    domains: [myedimax.com, edimax.com]
  device-control/google-home:
    name: Google Home
    domains: [home.google.com, googlehomefoyer-pa.googleapis.com, home-devices.googleapis.com]
  device-control/home-assistant:
    name: Home Assistant
    domains: [home-assistant.io, nabucasa.com, nabu.casa]
  device-control/aqara:
    name: Aqara
    domains: [aqara.com, aqara.cn]
  device-control/ewelink:
    name: eWeLink and Sonoff
    domains: [ewelink.cc, coolkit.cc, coolkit.cn]
  device-control/shelly:
    name: Shelly
    domains: [shelly.cloud]
  device-control/ikea:
    name: IKEA Home smart
    domains: [homesmart.ikea.com]
  device-control/lifx:
    name: LIFX
    domains: [lifx.com, lifx.co]
  device-control/wiz:
    name: WiZ
    domains: [wiz.world, wizconnected.com]
  device-control/govee:
    name: Govee
    domains: [govee.com]
  device-control/meross:
    name: Meross
    domains: [meross.com]
  device-control/switchbot:
    name: SwitchBot
    domains: [switch-bot.com, switchbot.net]
  device-control/lutron:
    name: Lutron
    domains: [lutron.com, lutron.io]
  device-control/somfy:
    name: Somfy
    domains: [somfy.com, tahomalink.com, overkiz.com]
  device-control/homey:
    name: Homey
    domains: [homey.app, athom.com]
  device-control/hubitat:
    name: Hubitat
    domains: [hubitat.com]

  # --- lock ---
  lock/august:
    name: August
    domains: [august.com]
  lock/yale:
    name: Yale Home
    domains: [yalehome.com, aaecosystem.com]
  lock/nuki:
    name: Nuki
    domains: [nuki.io]
  lock/schlage:
    name: Schlage
    domains: [schlage.com, allegion.yonomi.cloud]
  lock/tedee:
    name: tedee
    domains: [tedee.com]
  lock/ttlock:
    name: TTLock
    domains: [ttlock.com, sciener.com]
  lock/igloohome:
    name: igloohome
    domains: [igloohome.co]
  lock/ultraloq:
    name: Ultraloq
    domains: [u-tec.com]
  lock/myq:
    name: myQ garage doors
    domains: [myq.com, myq-cloud.com, myqdevice.com]

  # --- alarm ---
  alarm/simplisafe:
    name: SimpliSafe
    domains: [simplisafe.com]
  alarm/adt:
    name: ADT
    domains: [adt.com, adtpulse.com]
  alarm/alarm-com:
    name: Alarm.com
    domains: [alarm.com]
  alarm/vivint:
    name: Vivint
    domains: [vivint.com, vivintsky.com]
  alarm/verisure:
    name: Verisure
    domains: [verisure.com, securitasdirect.es]
  alarm/ajax:
    name: Ajax
    domains: [ajax.systems]
  alarm/abode:
    name: abode
    domains: [goabode.com]
  alarm/total-connect:
    name: Resideo Total Connect
    domains: [alarmnet.com, totalconnect2.com]
  alarm/yale:
    name: Yale alarms
    domains: [yalehomesystem.co.uk]
  alarm/risco:
    name: RISCO
    domains: [riscocloud.com]

  # --- meter ---
  meter/sense:
    name: Sense
    domains: [sense.com]
  meter/emporia:
    name: Emporia
    domains: [emporiaenergy.com]
  meter/enphase:
    name: Enphase
    domains: [enphase.com, enphaseenergy.com]
  meter/solaredge:
    name: SolarEdge
    domains: [solaredge.com]
  meter/sma:
    name: SMA Sunny Portal
    domains: [sunnyportal.com, sma.de]
  meter/fronius:
    name: Fronius Solar.web
    domains: [solarweb.com, fronius.com]
  meter/fusionsolar:
    name: Huawei FusionSolar
    domains: [fusionsolar.huawei.com]
  meter/growatt:
    name: Growatt
    domains: [growatt.com]
  meter/victron:
    name: Victron VRM
    domains: [victronenergy.com]
  meter/tibber:
    name: Tibber
    domains: [tibber.com]
  meter/homewizard:
    name: HomeWizard
    domains: [homewizard.com]
  meter/smappee:
    name: Smappee
    domains: [smappee.com, smappee.net]
  meter/flume:
    name: Flume
    domains: [flumewater.com, flumetech.com]

  # --- climate ---
  climate/nest:
    name: Nest
    domains: [nest.com]
  climate/ecobee:
    name: ecobee
    domains: [ecobee.com]
  climate/tado:
    name: tado
    domains: [tado.com]
  climate/honeywell:
    name: Honeywell Home
    domains: [honeywellhome.com, resideo.com, mytotalconnectcomfort.com]
  climate/netatmo:
    name: Netatmo
    domains: [netatmo.com, netatmo.net]
  climate/hive:
    name: Hive
    domains: [hivehome.com]
  climate/sensibo:
    name: Sensibo
    domains: [sensibo.com]
  climate/daikin:
    name: Daikin
    domains: [daikineurope.com, daikinskyport.com]
  climate/melcloud:
    name: Mitsubishi Electric MELCloud
    domains: [melcloud.com, kumocloud.com]
  climate/viessmann:
    name: Viessmann ViCare
    domains: [viessmann.com, viessmann-climatesolutions.com]
  climate/airthings:
    name: Airthings
    domains: [airthings.com, airthin.gs]

  # --- voice-assistant ---
  voice-assistant/alexa:
    name: Amazon Alexa
    domains: [
      alexa.amazon.com, alexa.amazon.co.uk, alexa.amazon.de, alexa.amazon.co.jp, amazonalexa.com, alexa.a2z.com,
      avs-alexa-*.amazon.com, alexa.na.gateway.devices.a2z.com, alexa.eu.gateway.devices.a2z.com,
      alexa.fe.gateway.devices.a2z.com, bob-dispatch-prod-*.amazon.com, pitangui.amazon.com, layla.amazon.com,
      skills-store.amazon.com,
    ]
  voice-assistant/google-assistant:
    name: Google Assistant
    domains: [assistant.google.com, embeddedassistant.googleapis.com]
  voice-assistant/siri:
    name: Siri
    domains: [guzzoni.apple.com, siri.apple.com]
  voice-assistant/bixby:
    name: Bixby
    domains: [bixby.samsung.com]
  voice-assistant/alice:
    name: Yandex Alice
    domains: [alice.yandex.ru, alice.yandex.net, quasar.yandex.net, quasar.yandex.ru]
  voice-assistant/xiaoai:
    name: Xiaomi XiaoAI
    domains: [ai.xiaomi.com, mina.mi.com]

  # --- appliance ---
  appliance/lg-thinq:
    name: LG ThinQ
    domains: [lgthinq.com, lgsmartthinq.com]
  appliance/home-connect:
    name: Home Connect
    domains: [home-connect.com, homeconnect.com, homeconnectegw.com]
  appliance/miele:
    name: Miele
    domains: [miele.com, miele-iot.com]
  appliance/ge:
    name: GE SmartHQ
    domains: [brillion.geappliances.com]
  appliance/whirlpool:
    name: Whirlpool
    domains: [whrcloud.com, whrcloud.eu]
  appliance/electrolux:
    name: Electrolux and AEG
    domains: [electrolux.one]
  appliance/haier:
    name: Haier hOn
    domains: [he.services, hon-smarthome.com]
  appliance/irobot:
    name: iRobot
    domains: [irobot.com, irobotapi.com]
  appliance/roborock:
    name: Roborock
    domains: [roborock.com]
  appliance/ecovacs:
    name: Ecovacs
    domains: [ecovacs.com, ecouser.net]
  appliance/dyson:
    name: Dyson
    domains: [cp.dyson.com]
  appliance/thermomix:
    name: Thermomix
    domains: [cookidoo.com, cookidoo.de, vorwerk-digital.com]
  appliance/vesync:
    name: VeSync
    domains: [vesync.com]
  appliance/hp-printer:
    name: HP printers
    domains: [hpeprint.com, hpsmart.com, hpconnected.com]

  # --- firmware-update ---
  firmware-update/philips-hue:
    name: Philips Hue firmware
    domains: [firmware.meethue.com, fds.dc1.philips.com]
  firmware-update/ikea:
    name: IKEA firmware
    domains: [ota.homesmart.ikea.net, ota.homesmart.ikea.com]
  firmware-update/tp-link:
    name: TP-Link firmware
    domains: [download.tplinkcloud.com]
  firmware-update/tuya:
    name: Tuya firmware
    domains: [fireware.tuyaeu.com, fireware.tuyaus.com]
  firmware-update/shelly:
    name: Shelly firmware
    domains: [updates.shelly.cloud]
  firmware-update/sonos:
    name: Sonos firmware
    domains: [update*.sonos.com]
  firmware-update/amazon:
    name: Amazon device firmware
    domains: [softwareupdates.amazon.com, amzdigitaldownloads.edgesuite.net, amzdigital-a.akamaihd.net]
  firmware-update/samsung:
    name: Samsung TV firmware
    domains: [samsungotn.net, otn*.samsungcloudcdn.com]
  firmware-update/lg:
    name: LG TV firmware
    domains: [snu.lge.com, su.lge.com, ngfts.lge.com]
  firmware-update/ubiquiti:
    name: Ubiquiti firmware
    domains: [fw-download.ubnt.com, fw-update.ubnt.com, fw-update.ui.com]
  firmware-update/avm:
    name: FRITZ! firmware
    domains: [download.avm.de, jws.avm.de]
  firmware-update/synology:
    name: Synology updates
    domains: [update*.synology.com, autoupdate.synology.com, global.download.synology.com, synologydownload.com]

  # --- vital-signs ---
  vital-signs/dexcom:
    name: Dexcom
    domains: [dexcom.com, dexcom.eu]
  vital-signs/freestyle-libre:
    name: FreeStyle Libre
    domains: [libreview.com, libreview.io, librelinkup.com]
  vital-signs/carelink:
    name: Medtronic CareLink
    domains: [carelink.minimed.com, carelink.minimed.eu, medtroniccarelink.net]
  vital-signs/omron:
    name: Omron Connect
    domains: [omronconnect.com, omronhealthcare.com, ohiomron.com]
  vital-signs/ihealth:
    name: iHealth
    domains: [ihealthlabs.com]
  vital-signs/kardia:
    name: Kardia
    domains: [alivecor.com, kardia.com]
  vital-signs/owlet:
    name: Owlet
    domains: [owletcare.com, owletdata.com]

  # --- body-metrics ---
  body-metrics/withings:
    name: Withings
    domains: [withings.com, withings.net]
  body-metrics/fitbit-aria:
    # The scale uploads to this host. Fitbit's trackers and apps use the others.
    name: Fitbit Aria
    domains: [www.fitbit.com]
  body-metrics/renpho:
    name: Renpho
    domains: [renpho.com, renpho.qnclouds.com]
  body-metrics/inbody:
    name: InBody
    domains: [inbody.com, lookinbody.com]
  body-metrics/tanita:
    name: Tanita Health Planet
    domains: [healthplanet.jp]

  # --- fitness-tracker ---
  fitness-tracker/fitbit:
    name: Fitbit
    domains: [fitbit.com]
  fitness-tracker/garmin:
    name: Garmin Connect
    domains: [garmin.com, garmin.cn, garmincdn.com]
  fitness-tracker/strava:
    name: Strava
    domains: [strava.com]
  fitness-tracker/polar:
    name: Polar
    domains: [polar.com, polaraccesslink.com]
  fitness-tracker/suunto:
    name: Suunto
    domains: [suunto.com, sports-tracker.com]
  fitness-tracker/coros:
    name: COROS
    domains: [coros.com]
  fitness-tracker/whoop:
    name: WHOOP
    domains: [whoop.com]
  fitness-tracker/zepp:
    name: Zepp and Amazfit
    domains: [zepp.com, amazfit.com, huami.com]
  fitness-tracker/samsung-health:
    name: Samsung Health
    domains: [samsunghealth.com]
  fitness-tracker/peloton:
    name: Peloton
    domains: [onepeloton.com]
  fitness-tracker/zwift:
    name: Zwift
    domains: [zwift.com]

  # --- sleep-monitor ---
  sleep-monitor/oura:
    name: Oura
    domains: [ouraring.com]
  sleep-monitor/eight-sleep:
    name: Eight Sleep
    domains: [eightsleep.com, 8slp.net]
  sleep-monitor/sleep-number:
    name: Sleep Number
    domains: [sleepiq.sleepnumber.com]
  sleep-monitor/resmed:
    name: ResMed myAir
    domains: [resmed.com, resmed.eu]
  sleep-monitor/sleep-cycle:
    name: Sleep Cycle
    domains: [sleepcycle.com]
  sleep-monitor/emfit:
    name: Emfit
    domains: [emfit.com]

  # --- emergency-alert ---
  emergency-alert/life-alert:
    name: Life Alert
    domains: [lifealert.com]
  emergency-alert/lifeline:
    name: Lifeline
    domains: [lifeline.com]
  emergency-alert/medical-guardian:
    name: Medical Guardian
    domains: [medicalguardian.com]
  emergency-alert/tunstall:
    name: Tunstall
    domains: [tunstall.com, tunstall.co.uk]
  emergency-alert/lively:
    name: Lively
    domains: [lively.com, greatcall.com]
  emergency-alert/noonlight:
    name: Noonlight
    domains: [noonlight.com]

  # --- telemedicine ---
  telemedicine/teladoc:
    name: Teladoc
    domains: [teladoc.com, teladochealth.com]
  telemedicine/amwell:
    name: Amwell
    domains: [amwell.com, americanwell.com]
  telemedicine/doxy:
    name: Doxy.me
    domains: [doxy.me]
  telemedicine/mdlive:
    name: MDLIVE
    domains: [mdlive.com]
  telemedicine/doctor-on-demand:
    name: Doctor On Demand
    domains: [doctorondemand.com]
  telemedicine/mychart:
    name: MyChart
    domains: [mychart.com, mychart.org]
  telemedicine/doctolib:
    name: Doctolib
    domains: [doctolib.fr, doctolib.de, doctolib.it, doctolib.com]
  telemedicine/kry:
    name: Kry and Livi
    domains: [kry.se, livi.co.uk, livi.fr]
  telemedicine/attend-anywhere:
    name: Attend Anywhere
    domains: [attendanywhere.com]
  telemedicine/practo:
    name: Practo
    domains: [practo.com]
  telemedicine/tytocare:
    name: TytoCare
    domains: [tytocare.com]

  # --- web ---
  web/google-search:
    # www.google.com serves many Google products, so only a model can tell a search.
    name: Google Search
  web/google-docs:
    name: Google Docs
    domains: [docs.google.com, sheets.google.com, slides.google.com, docs.googleapis.com, sheets.googleapis.com]
  web/other:
    name: Other sites, adverts and trackers
    domains: [
      google.com, google.co.uk, google.de, google.fr, google.es, google.it, google.nl, google.pl, google.ca,
      google.co.in, google.co.jp, google.com.au, google.com.br, gstatic.com, ggpht.com, gvt2.com,
      lh*.googleusercontent.com, fonts.googleapis.com, ajax.googleapis.com, maps.googleapis.com,
      safebrowsing.googleapis.com, play.googleapis.com, ampproject.org,
      microsoft.com, microsoftonline.com, live.com, office.com, office.net, office365.com, cloud.microsoft, windows.com,
      bing.com, bing.net, msn.com, msauth.net, msftauth.net,
      apple.com, mzstatic.com, cdn-apple.com, amazon.com, amazon.co.uk, amazon.de, amazon.fr, amazon.in, amazon.co.jp,
      media-amazon.com, images-amazon.com, ssl-images-amazon.com,
      yahoo.com, yahoo.co.jp, yimg.com, duckduckgo.com, baidu.com, bdstatic.com, qq.com, zhihu.com, zhimg.com,
      naver.com, pstatic.net, yandex.ru, yandex.net, yastatic.net, seznam.cz, wikipedia.org, wikimedia.org, mozilla.org,
      mozilla.com, mozilla.net,
      ebay.com, ebayimg.com, aliexpress.com, taobao.com, temu.com, shein.com, etsy.com, walmart.com, mercadolibre.com,
      paypal.com, booking.com, airbnb.com,
      bbc.com, bbc.co.uk, cnn.com, nytimes.com, theguardian.com, imdb.com, accuweather.com, weather.com, wordpress.com,
      wp.com, medium.com, github.com, stackoverflow.com, chatgpt.com, openai.com, claude.ai,
      doubleclick.net, googlesyndication.com, googleadservices.com, googletagmanager.com, googletagservices.com,
      google-analytics.com, adtrafficquality.google, 2mdn.net, app-measurement.com, crashlytics.com,
      amazon-adsystem.com, adnxs.com, adsrvr.org, adform.net, criteo.com, criteo.net, pubmatic.com, rubiconproject.com,
      openx.net, casalemedia.com, taboola.com, outbrain.com, scorecardresearch.com, quantserve.com, demdex.net,
      omtrdc.net, doubleverify.com, adsafeprotected.com, hotjar.com, clarity.ms, appsflyer.com, adjust.com, branch.io,
      applovin.com, sentry.io, nr-data.net, cookielaw.org, onetrust.com,
    ]

  # --- file-transfer ---
  file-transfer/google-drive:
    name: Google Drive
    domains: [
      drive.google.com, drive.usercontent.google.com, drive.googleapis.com, drive*.clients6.google.com,
      drivefrontend-pa.googleapis.com, drive-thirdparty.googleusercontent.com, '*-docs.googleusercontent.com',
      googledrive.com,
    ]
  file-transfer/google-photos:
    name: Google Photos
    domains: [
      photos.google.com, photos.googleapis.com, photosdata-pa.googleapis.com, photos.fife.usercontent.google.com,
    ]
  file-transfer/icloud:
    name: iCloud
    domains: [icloud.com, icloud.com.cn, icloud-content.com, apple-cloudkit.com]
    endpoints:
      # The part of Apple's AS714 that holds iCloud's front ends
      - addresses: [17.248.128.0/17, '2a01:b740:a41::/48']
  file-transfer/onedrive:
    name: OneDrive and SharePoint
    domains: [
      onedrive.com, onedrive.live.com, 1drv.com, 1drv.ms, storage.live.com, docs.live.net, livefilestore.com,
      microsoftpersonalcontent.com, sharepoint.com, sharepointonline.com, svc.ms, oneclient.sfx.ms,
      spoprod-a.akamaihd.net,
    ]
    endpoints:
      # Microsoft 365 endpoint list, ID 31
      - addresses: [
          13.107.136.0/22, 40.108.128.0/17, 52.104.0.0/14, 104.146.128.0/17, 150.171.40.0/22, '2603:1061:1300::/40',
          '2603:1063:6000::/35', '2620:1ec:8f8::/46', '2620:1ec:908::/46', '2a01:111:f402::/48',
        ]
      # The fixed addresses of personal OneDrive
      - addresses: [13.107.42.12/31]
  file-transfer/dropbox:
    name: Dropbox
    domains: [
      dropbox.com, dropboxapi.com, dropboxstatic.com, dropboxusercontent.com, dropbox-dns.com, getdropbox.com, db.tt,
    ]
    endpoints:
      # AS19679
      - addresses: [45.58.64.0/20, 108.160.160.0/20, 162.125.0.0/16, '2620:100:6000::/40']
  file-transfer/box:
    name: Box
    domains: [box.com, box.net, boxcdn.net, boxcloud.com]
  file-transfer/mega:
    name: MEGA
    domains: [mega.nz, mega.io, mega.co.nz]
  file-transfer/pcloud:
    name: pCloud
    domains: [pcloud.com]
  file-transfer/proton-drive:
    name: Proton Drive
    domains: [drive.proton.me, drive-api.proton.me]
  file-transfer/wetransfer:
    name: WeTransfer
    domains: [wetransfer.com, wetransfer.net, we.tl]
  file-transfer/mediafire:
    name: MediaFire
    domains: [mediafire.com]
  file-transfer/backblaze:
    name: Backblaze
    domains: [backblaze.com]
  file-transfer/idrive:
    name: IDrive
    domains: [idrive.com]
  file-transfer/baidu-netdisk:
    name: Baidu Netdisk
    domains: [pan.baidu.com, pcs.baidu.com, baidupcs.com]
  file-transfer/terabox:
    name: TeraBox
    domains: [terabox.com]
  file-transfer/yandex-disk:
    name: Yandex Disk
    domains: [disk.yandex.ru, disk.yandex.com, disk.yandex.net]
  file-transfer/synology:
    name: Synology QuickConnect
    domains: [quickconnect.to]
  file-transfer/syncthing:
    name: Syncthing
    domains: [syncthing.net]
  file-transfer/bittorrent:
    name: BitTorrent
    domains: [bittorrent.com, utorrent.com, dht.transmissionbt.com, dht.libtorrent.org]
    protocols: [bittorrent]
  file-transfer/ftp:
    name: FTP
    protocols: [ftp]
  file-transfer/ftps:
    name: FTP over TLS
  file-transfer/sftp:
    name: SFTP

  # --- email ---
  email/gmail:
    name: Gmail
    domains: [
      gmail.com, googlemail.com, mail.google.com, inbox.google.com, gmail.googleapis.com,
      mail-attachment.googleusercontent.com, googlemail.l.google.com,
    ]
    endpoints:
      # Google, AS15169
      - addresses: [
          64.233.160.0/19, 66.102.0.0/20, 74.125.0.0/16, 108.177.0.0/17, 142.250.0.0/15, 172.217.0.0/16, 172.253.0.0/16,
          173.194.0.0/16, 192.178.0.0/15, 209.85.128.0/17, 216.58.192.0/19, '2404:6800::/32', '2607:f8b0::/32',
          '2800:3f0::/32', '2a00:1450::/32',
        ]
        transport: tcp
        ports: [465, 587, 993, 995]
  email/outlook:
    name: Outlook
    domains: [
      outlook.com, hotmail.com, outlook.live.com, outlook.office.com, outlook.office365.com, smtp.office365.com,
      outlook.cloud.microsoft, attachments.office.net, acompli.net, outlookmobile.com,
    ]
    endpoints:
      # Microsoft 365 endpoint list, IDs 1 and 2
      - addresses: [
          13.107.6.152/31, 13.107.18.10/31, 13.107.128.0/22, 23.103.160.0/20, 40.96.0.0/13, 40.104.0.0/15, 52.96.0.0/14,
          131.253.33.215/32, 132.245.0.0/16, 150.171.32.0/22, 204.79.197.215/32, '2603:1006::/40', '2603:1016::/36',
          '2603:1026::/36', '2603:1036::/36', '2603:1046::/36', '2603:1056::/36', '2620:1ec:8f0::/46',
          '2620:1ec:900::/46',
        ]
  email/icloud:
    name: iCloud Mail
    domains: [mail.me.com, mail.icloud.com, '*-mailws.icloud.com']
    endpoints:
      # Apple, AS714
      - addresses: [17.0.0.0/8, '2403:300::/32', '2620:149::/32', '2a01:b740::/32']
        transport: tcp
        ports: [587, 993]
  email/yahoo:
    name: Yahoo Mail
    domains: [mail.yahoo.com, mail.yahoo.co.jp]
  email/aol:
    name: AOL Mail
    domains: [mail.aol.com, imap.aol.com, smtp.aol.com, pop.aol.com]
  email/proton:
    name: Proton Mail
    domains: [mail.proton.me, mail-api.proton.me, protonmail.com, protonmail.ch]
  email/fastmail:
    name: Fastmail
    domains: [fastmail.com, messagingengine.com]
  email/tuta:
    name: Tuta
    domains: [tuta.com, tutanota.com]
  email/gmx:
    name: GMX and WEB.DE
    domains: [
      imap.gmx.net, pop.gmx.net, mail.gmx.net, navigator.gmx.net, imap.gmx.com, mail.gmx.com, imap.web.de, pop3.web.de,
      smtp.web.de, navigator.web.de,
    ]
  email/zoho:
    name: Zoho Mail
    domains: [mail.zoho.com, imap.zoho.com, smtp.zoho.com, mail.zoho.eu]
  email/yandex:
    name: Yandex Mail
    domains: [mail.yandex.ru, mail.yandex.com, imap.yandex.ru, imap.yandex.com, smtp.yandex.ru, smtp.yandex.com]
  email/mail-ru:
    name: Mail.ru
    domains: [e.mail.ru, imap.mail.ru, smtp.mail.ru, pop.mail.ru]
  email/qq:
    name: QQ Mail
    domains: [mail.qq.com, imap.qq.com, smtp.qq.com, pop.qq.com]
  email/netease:
    name: NetEase Mail
    domains: [mail.163.com, imap.163.com, smtp.163.com, mail.126.com]
  email/other:
    name: Other email
    protocols: [smtp, imap, pop3]

  # --- software-update ---
  software-update/windows:
    name: Windows Update
    domains: [
      windowsupdate.com, update.microsoft.com, windowsupdate.microsoft.com, delivery.mp.microsoft.com,
      do.dsp.mp.microsoft.com, download.microsoft.com, definitionupdates.microsoft.com, adl.windows.com,
    ]
  software-update/microsoft-office:
    name: Microsoft Office updates
    domains: [officecdn.microsoft.com, officecdn.microsoft.com.edgesuite.net]
  software-update/apple:
    name: Apple software updates
    domains: [
      swcdn.apple.com, swdist.apple.com, swdownload.apple.com, swscan.apple.com, mesu.apple.com, gdmf.apple.com,
      appldnld.apple.com, oscdn.apple.com, updates*.cdn-apple.com,
    ]
  software-update/app-store:
    name: App Store downloads
    domains: [iosapps.itunes.apple.com, osxapps.itunes.apple.com]
  software-update/google:
    name: Google Play, Android and Chrome updates
    domains: [gvt1.com, dl.google.com, dl-ssl.google.com, update.googleapis.com, ota.googlezip.net]
  software-update/samsung:
    name: Samsung Galaxy updates
    domains: [ospserver.net, samsungapps.com]
  software-update/xiaomi:
    name: Xiaomi phone updates
    domains: [update.miui.com, update.intl.miui.com, bigota.d.miui.com]
  software-update/firefox:
    name: Firefox updates
    domains: [aus*.mozilla.org, download.mozilla.org, download-installer.cdn.mozilla.net, download.cdn.mozilla.net]
  software-update/adobe:
    name: Adobe updates
    domains: [ardownload*.adobe.com, armmf.adobe.com, ccmdl*.adobe.com]
  software-update/nvidia:
    name: NVIDIA drivers
    domains: [download.nvidia.com]
  software-update/ubuntu:
    name: Ubuntu
    domains: [
      archive.ubuntu.com, security.ubuntu.com, ports.ubuntu.com, releases.ubuntu.com, snapcraftcontent.com,
      api.snapcraft.io, ppa.launchpadcontent.net,
    ]
  software-update/debian:
    name: Debian
    domains: [deb.debian.org, security.debian.org, ftp.debian.org, debian.map.fastlydns.net]
  software-update/fedora:
    name: Fedora
    domains: [mirrors.fedoraproject.org, download.fedoraproject.org, dl.fedoraproject.org]
  software-update/flathub:
    name: Flathub
    domains: [dl.flathub.org]

  # --- vpn ---
  vpn/wireguard:
    name: WireGuard
    protocols: [wireguard]
  vpn/openvpn:
    name: OpenVPN
    protocols: [openvpn]
  vpn/ipsec:
    name: IPsec
    protocols: [ipsec]
  vpn/icloud-private-relay:
    name: iCloud Private Relay
    domains: [mask.icloud.com, mask-*.icloud.com, mask.apple-dns.net]
  vpn/warp:
    name: Cloudflare WARP
    domains: [cloudflareclient.com]
    endpoints:
      # Cloudflare's published WARP ingress
      - addresses: [162.159.192.0/24, 162.159.193.0/24, '2606:4700:100::/48']
        transport: udp
        ports: [500, 1701, 2408, 4500]
  vpn/tailscale:
    name: Tailscale
    domains: [tailscale.com, tailscale.io, ts.net]
    endpoints:
      # Tailscale's published coordination and log servers
      - addresses: [192.200.0.0/24, 199.165.136.0/24]
  vpn/zerotier:
    name: ZeroTier
    domains: [zerotier.com]
  vpn/nordvpn:
    name: NordVPN
    domains: [nordvpn.com, nordcdn.com]
  vpn/expressvpn:
    name: ExpressVPN
    domains: [expressvpn.com]
  vpn/surfshark:
    name: Surfshark
    domains: [surfshark.com]
  vpn/proton:
    name: Proton VPN
    domains: [protonvpn.com, protonvpn.net, protonvpn.ch, vpn-api.proton.me]
  vpn/mullvad:
    name: Mullvad
    domains: [mullvad.net]
  vpn/private-internet-access:
    name: Private Internet Access
    domains: [privateinternetaccess.com, privacy.network]
  vpn/cyberghost:
    name: CyberGhost
    domains: [cyberghostvpn.com, cg-dialup.net]
  vpn/windscribe:
    name: Windscribe
    domains: [windscribe.com]
  vpn/zscaler:
    name: Zscaler
    domains: [zscaler.net, zscalertwo.net, zscalerthree.net, zscloud.net, zpath.net]
  vpn/globalprotect:
    name: GlobalProtect
    domains: [gpcloudservice.com]

  # --- network ---
  network/dns:
    name: DNS
    protocols: [dns]
  network/encrypted-dns:
    name: DNS over HTTPS, TLS or QUIC
    domains: [
      dns.google, dns.google.com, cloudflare-dns.com, one.one.one.one, dns*.quad9.net, doh.opendns.com, dns.opendns.com,
      dns.nextdns.io, adguard-dns.com, dns.adguard.com, doh.cleanbrowsing.org, dns.mullvad.net, dns.controld.com,
      dns.alidns.com, doh.pub, dot.pub, doh.dns.apple.com,
    ]
    endpoints:
      # The public resolvers of Google, Cloudflare, Quad9, OpenDNS and AdGuard
      - addresses: [
          8.8.8.8/32, 8.8.4.4/32, 1.1.1.1/32, 1.0.0.1/32, 9.9.9.9/32, 149.112.112.112/32, 208.67.222.222/32,
          208.67.220.220/32, 94.140.14.14/32, 94.140.15.15/32, '2001:4860:4860::8888/128', '2001:4860:4860::8844/128',
          '2606:4700:4700::1111/128', '2606:4700:4700::1001/128', '2620:fe::fe/128', '2620:fe::9/128',
        ]
        ports: [443, 853]
  network/mdns:
    name: Multicast DNS
    protocols: [mdns]
  network/llmnr:
    name: LLMNR
    protocols: [llmnr]
  network/netbios:
    name: NetBIOS
    protocols: [netbios]
  network/ssdp:
    name: SSDP
    protocols: [ssdp]
  network/dhcp:
    name: DHCP
    protocols: [dhcp]
  network/ntp:
    name: Network time
    domains: [
      pool.ntp.org, time.windows.com, time.apple.com, time-*.apple.com, time.google.com, time.android.com,
      time.cloudflare.com, time.nist.gov, ntp.ubuntu.com,
    ]
    protocols: [ntp]
  network/icmp:
    name: ICMP
    protocols: [icmp]
  network/igmp:
    name: IGMP
    protocols: [igmp]
  network/ssh:
    name: SSH
    protocols: [ssh]
  network/apple-push:
    name: Apple push notifications
    domains: [push.apple.com, push-apple.com.akadns.net]
    endpoints:
      # Apple, AS714
      - addresses: [17.0.0.0/8, '2403:300::/32', '2620:149::/32', '2a01:b740::/32']
        transport: tcp
        ports: [5223]
  network/google-push:
    name: Firebase Cloud Messaging
    domains: [mtalk*.google.com, '*-mtalk.google.com', mobile-gtalk.l.google.com, fcm.googleapis.com]
    endpoints:
      # Google, AS15169
      - addresses: [
          64.233.160.0/19, 66.102.0.0/20, 74.125.0.0/16, 108.177.0.0/17, 142.250.0.0/15, 172.217.0.0/16, 172.253.0.0/16,
          173.194.0.0/16, 192.178.0.0/15, 209.85.128.0/17, 216.58.192.0/19, '2404:6800::/32', '2607:f8b0::/32',
          '2800:3f0::/32', '2a00:1450::/32',
        ]
        transport: tcp
        ports: [5228-5230]
  network/windows-push:
    name: Windows push notifications
    domains: [wns.windows.com, notify.windows.com]
  network/mozilla-push:
    name: Mozilla push notifications
    domains: [push.services.mozilla.com]
  network/connectivity-check:
    name: Connectivity checks
    domains: [
      captive.apple.com, connectivitycheck.gstatic.com, connectivitycheck.android.com, msftconnecttest.com,
      msftncsi.com, detectportal.firefox.com, connectivity-check.ubuntu.com, nmcheck.gnome.org, fireoscaptiveportal.com,
      connect.rom.miui.com,
    ]
  network/certificate-status:
    name: Certificate status checks
    domains: [
      ocsp*.apple.com, ocsp.digicert.com, crl*.digicert.com, pki.goog, lencr.org, ocsp.sectigo.com, ocsp.usertrust.com,
      ocsp*.globalsign.com, oneocsp.microsoft.com, crl.microsoft.com,
    ]
  network/speed-test:
    name: Speed tests
    domains: [
      speedtest.net, ooklaserver.net, fast.com, speed.cloudflare.com, measurementlab.net, measurement-lab.org,
      nperf.com, samknows.com,
    ]
