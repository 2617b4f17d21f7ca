layouts: [hero_split, hero_center, portal, form, listing, dashboard, table, board, article, help, settings]
art: [object]
brands: [Wellmere, Cedarline Health, Vitalora, Carebrook]
icons: [stethoscope, syringe, heart-pulse, activity, test-tube, scan-eye, brain, apple]
note_icons: [calendar-check, video, file-text, pill]
values: [35, 190]
en:
  nav: [Find care, Clinics, Patients, Insurance, Health library]
  headlines: [Care that makes time for you, See a doctor as soon as today, Feel better and stay that way]
  lead: Family doctors, specialists and lab tests under one roof, with evening hours and clear prices before you book.
  calls: [Book a visit, Find a clinic, Book]
  title: Appointments and tests
  value: "{money}"
  tags: [Primary care, Heart, Screening, Wellbeing]
  stats: [Patients seen, Clinicians, Seen on time, Patient rating]
  items:
    Annual checkup: A full review with your family doctor
    Travel vaccines: Advice and shots in a single visit
    Cardiology consult: Includes a resting ECG and a report
    Exercise test: Measures how your heart handles effort
    Blood panel: Cholesterol, iron and thyroid levels
    Eye examination: Vision, pressure and a retina scan
    Talking therapy: Fifty minutes, in person or by video
    Nutrition plan: Meals built around your own goals
  notes:
    Same-day appointments: We hold slots open every morning for urgent problems, so you rarely need to wait until tomorrow.
    Video visits from home: Speak with a clinician from your phone for follow-ups, minor illness and questions about treatment.
    Results you can read: Lab reports arrive in your account with a plain explanation and a note on what should happen next.
    Simple repeat refills: Request your usual medicine in two taps and collect it from the pharmacy that is closest to you.
es:
  nav: [Servicios, Clínicas, Pacientes, Seguros, Consejos]
  headlines: [Una atención con tiempo para ti, Tu médico puede verte hoy]
  lead: Médicos de familia, especialistas y laboratorio en un mismo centro, con horario de tarde y precios claros.
  calls: [Pedir cita, Buscar clínica, Reservar]
  title: Consultas y pruebas
  value: "{money}"
  tags: [General, Corazón, Pruebas, Bienestar]
  stats: [Pacientes, Profesionales, Citas puntuales, Valoración]
  items:
    Revisión anual: Un chequeo con tu médico de familia
    Vacunas de viaje: Consejo y dosis en una sola visita
    Cardiología: Incluye electro e informe
    Prueba de esfuerzo: Mide la respuesta de tu corazón
    Análisis de sangre: Colesterol, hierro y tiroides
    Examen de la vista: Agudeza, presión y fondo de ojo
    Psicoterapia: En consulta o por videollamada
    Plan de nutrición: Menús pensados para tus objetivos
  notes:
    Cita en el mismo día: Cada mañana reservamos huecos para urgencias, así que rara vez tendrás que esperar.
    Consulta por vídeo: Habla con un profesional desde el móvil para revisiones y dudas sobre tu tratamiento.
    Resultados claros: Los informes llegan a tu cuenta con una explicación sencilla y los pasos a seguir.
    Recetas sin esperas: Renueva tu medicación en dos toques y recógela en la farmacia más cercana.
de:
  nav: [Leistungen, Praxen, Patienten, Kassen, Ratgeber]
  headlines: ["Medizin, die sich Zeit nimmt", Noch heute zum Arzt]
  lead: Hausärzte, Fachärzte und Labor unter einem Dach, mit Sprechzeiten am Abend und klaren Preisen vorab.
  calls: [Termin buchen, Praxis finden, Buchen]
  title: Termine und Vorsorge
  value: "{money}"
  tags: [Hausarzt, Herz, Vorsorge, Wohlbefinden]
  stats: [Patienten, Fachkräfte, Ohne Wartezeit, Bewertung]
  items:
    Jahres-Check: Gründlich untersucht beim Hausarzt
    Reiseimpfung: Beratung und Impfung in einem
    Kardiologie: Mit Ruhe-EKG und Befund
    Belastungstest: Zeigt, was Ihr Herz leistet
    Großes Blutbild: Dazu Eisen und Cholesterin
    Augenvorsorge: Sehschärfe, Druck und Netzhaut
    Psychotherapie: In der Praxis oder per Video
    Ernährungsplan: Mahlzeiten passend zu Ihren Zielen
  notes:
    Termin am selben Tag: Jeden Morgen halten wir Zeiten für akute Fälle frei, damit Sie nicht warten müssen.
    Sprechstunde per Video: Klären Sie Kontrollen und Fragen zur Behandlung bequem von zu Hause aus.
    Verständliche Befunde: Laborwerte kommen mit einer einfachen Erklärung und dem nächsten Schritt ins Konto.
    Rezepte ohne Umweg: Fordern Sie Ihr Medikament online an und holen Sie es in der Apotheke nebenan ab.
zh:
  brands: [杏和健康, 安沐诊所]
  nav: [就医服务, 门诊网点, 患者中心, 保险直付, 健康百科]
  headlines: [用心倾听，从容就医, 今天预约，今天就诊]
  lead: 全科医生、专科门诊和检验中心集于一处，提供晚间门诊，预约之前即可了解全部费用。
  calls: [预约挂号, 查找门诊, 预约]
  title: 门诊与检查项目
  value: "{money}"
  tags: [全科, 心脏, 筛查, 身心健康]
  stats: [服务患者, 医护人员, 准时接诊率, 患者评分]
  items:
    年度体检: 由家庭医生进行全面评估
    旅行疫苗: 咨询与接种一次完成
    心内科门诊: 包含静息心电图及报告
    运动负荷试验: 了解心脏在运动时的表现
    血液检查: 涵盖血脂、铁和甲状腺指标
    眼科检查: 视力、眼压及眼底扫描
    心理咨询: 每次五十分钟，可选视频
    营养方案: 根据个人目标定制食谱
  notes:
    当天即可就诊: 我们每天上午为急症预留号源，多数情况下无需等到第二天。
    在家视频问诊: 复诊、常见小病和用药疑问，都可以通过手机与医生直接沟通。
    看得懂的报告: 检验结果会发送到您的账户，并附有通俗的解读和后续建议。
    续方简单省心: 在线申请常用药品，审核通过后即可到最近的药房领取。
